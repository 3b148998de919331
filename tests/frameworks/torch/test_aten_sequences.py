"""ATen's attention, recurrent layers and Fourier transforms."""

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch_cases import floats


def packed(layer, x, lengths):
    outputs, states = layer(pack_padded_sequence(x, lengths, batch_first=True))
    return outputs.data, pad_packed_sequence(outputs, True, 9.0, 5), states


def fused_layer(layer, x, mask, mask_type):
    attention = layer.self_attn
    settings = (layer.activation_relu_or_gelu == 2, layer.norm_first, layer.norm1.eps)
    later = [
        tensor for part in (layer.norm1, layer.norm2, layer.linear1, layer.linear2) for tensor in part.parameters()
    ]
    return torch._transformer_encoder_layer_fwd(x, 4, 2, *attention.parameters(), *settings, *later, mask, mask_type)


def varied(layer):
    for parameter in layer.parameters():
        nn.init.uniform_(parameter, -1, 1)
    return layer.eval()


def test_attention(check):
    check(
        """
        Attend(q, key, key[..., :6]), Attend(q, key, key, bias)
        Attend(q, key, key, bias[0, 0] > 0), Attend(x, y, x, scale=0.3)
        Attend(q, key, key, is_causal=True), Attend(q, key[:, :2], key[:, 2:], enable_gqa=True), Attend(m, m, m)
        Attend(q, key, key, bias[..., :1].expand(-1, -1, -1, 5) > 0), Attend(q, key[:1], key[:1])
        """,
        q=floats(2, 4, 3, 8),
        key=floats(2, 4, 5, 8),
        bias=floats(2, 1, 3, 5),
        Attend=nn.functional.scaled_dot_product_attention,
    )


def test_spelled_attention_with_two_masks(check):
    """With padding on the left, the first queries see no key."""
    check(
        """
        (x @ y.mT).masked_fill(later, Lowest).masked_fill(padding, Lowest).softmax(-1) @ y
        (x @ y.mT).masked_fill(later, -inf).masked_fill(padding, Lowest).softmax(-1) @ y
        (x @ y.mT + padding * Lowest).masked_fill(later, Lowest).softmax(-1) @ y
        """,
        later=torch.ones(3, 3).triu(1) > 0,
        padding=torch.tensor([[[True, True, False]], [[False, False, False]]]),
        Lowest=torch.finfo(torch.float32).min,
    )


def test_transformer_layers(check):
    check(
        """
        Heads(x, y, y), Heads(x, x, x, hidden, need_weights=False), Post(x, src_key_padding_mask=hidden), Pre(x)
        torch._native_multi_head_attention(x, x, x, 4, 2, *Heads.parameters())
        torch._native_multi_head_attention(x, y, y, 4, 2, *Heads.parameters(), hidden, True, False, 1)
        Fused(Post, x, None, None), Fused(Post, x, hidden, 1), Fused(Pre, x, later, 0)
        """,
        hidden=torch.tensor([[False, False, True], [False, True, False]]),
        later=torch.ones(3, 3).triu(1).bool(),
        Heads=varied(nn.MultiheadAttention(4, 2, batch_first=True)),
        Post=varied(nn.TransformerEncoderLayer(4, 2, 6, batch_first=True)),
        Pre=varied(nn.TransformerEncoderLayer(4, 2, 6, activation="gelu", norm_first=True)),
        Fused=fused_layer,
    )


def test_recurrent_layers(check):
    check(
        """
        Lstm(x), Lstm(x, (state, state * 2)), Lstm(m), Both(x), Gru(x, state), Tanh(x, state), Relu(x)
        """,
        state=floats(2, 3, 5),
        Lstm=nn.LSTM(4, 5, 2),
        Both=nn.LSTM(4, 5, 2, batch_first=True, bidirectional=True, proj_size=2),
        Gru=nn.GRU(4, 5, bidirectional=True),
        Tanh=nn.RNN(4, 5, 2, bias=False),
        Relu=nn.RNN(4, 5, nonlinearity="relu", batch_first=True),
    )


def test_recurrent_cells(check):
    check(
        """
        Lstm(m), Lstm(m, (state, -state)), Lstm(v), Gru(m, state), Tanh(m, state), Relu(m, state)
        """,
        state=floats(3, 5),
        Lstm=nn.LSTMCell(4, 5),
        Gru=nn.GRUCell(4, 5),
        Tanh=nn.RNNCell(4, 5, bias=False),
        Relu=nn.RNNCell(4, 5, nonlinearity="relu"),
    )


def test_packed_sequences(check):
    check(
        """
        [Packed(layer, x, lengths) for layer in (Lstm, Gru, Tanh, Relu)]  # not exported core dynamic
        """,
        lengths=torch.tensor([3, 1]),
        Packed=packed,
        Lstm=nn.LSTM(4, 5, 2, bidirectional=True),
        Gru=nn.GRU(4, 5),
        Tanh=nn.RNN(4, 5),
        Relu=nn.RNN(4, 5, nonlinearity="relu"),
    )


def test_fourier_transforms(check):
    check(
        """
        Fft.fft(x), Fft.fft(z, 5, 1, "ortho"), Fft.ifft(z)
        Fft.ifft(z, 3, norm="forward"), Fft.rfft(x), Fft.rfft(i, 7, 0)
        Fft.irfft(z), Fft.irfft(z, 7, 1, "ortho"), Fft.fft2(z)
        Fft.ifft2(z, (2, 5)), Fft.rfft2(x, norm="forward"), Fft.irfft2(z)
        Fft.fftn(x), Fft.ifftn(z, dim=(2, 0)), Fft.rfftn(x, (4, 3)), Fft.irfftn(z, (3, 5), (0, 2))
        Fft.fftshift(x), Fft.ifftshift(x), Fft.fftshift(x, 1)
        sound.stft(16, return_complex=True), sound.stft(16, 5, 12, Window, normalized=True, return_complex=True)
        sound[0].stft(12, window=Window, center=False, onesided=False, return_complex=True)
        sound.stft(12, 3, window=Window, pad_mode="constant", return_complex=False)
        sound.stft(12, 3, window=Window, return_complex=True).istft(12, 3, window=Window, length=50)
        sound[0].stft(16, 4, 12, Window, return_complex=True).istft(16, 4, 12, Window, normalized=True)
        """,
        sound=floats(2, 50),
        Fft=torch.fft,
        Window=torch.hann_window(12) + 0.1,
    )
