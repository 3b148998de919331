"""ATen's views, indexing and factories, and writes through views."""

import torch


def changed(tensor, change):
    """A copy of a tensor, after a function has written to it; and what the function gives."""
    copy = tensor.clone()
    result = change(copy)
    return copy, result


def assigned(tensor, index, value):
    copy = tensor.clone()
    copy[index] = value
    return copy


def test_reshaping(check):
    check("""
        x.view(6, 4), x.view(-1), x.reshape(4, -1), x.permute(2, 0, 1).reshape(-1), s.view(1, 1), e.reshape(4, 0)
        x.view_as(y.flatten()), x.reshape_as(y.mT), aten._unsafe_view(x, [3, 8]), x.view(x.size(1), -1), x.ravel()
        x.flatten(1), x.flatten(0, 1), x.flatten(-2, -2), s.flatten(), x.unflatten(2, (2, -1)), x.unflatten(-3, (1, 2))
        x[:1, None].squeeze(), x.squeeze(1), x[:1].squeeze(0)
        x[:1, :, :1].squeeze((0, 1, 2)), s.squeeze(0), x.unsqueeze(-1)
        torch.atleast_1d(s), torch.atleast_2d(v), torch.atleast_3d(v), torch.atleast_3d(m), torch.atleast_3d(s)
        x.permute(-1, 0, 1), x.transpose(0, 2), x.swapaxes(0, 1), x.swapdims(1, -1), m.t(), v.t(), m.T, x.mT
        x.movedim(0, -1), x.moveaxis((0, 1), (2, 0)), x.mT.contiguous(), x.clone(), x.detach(), aten.alias(x)
        v.expand(2, 3, -1), x[:, :1].expand(-1, 5, 4), s.expand_as(x), m.broadcast_to((2, 3, 4)), v.expand(0, 4)
        x.view(torch.int32), x.view(torch.uint8), j.view(torch.int64)  # not traced
        x.as_strided((3, 2), (5, 2)), x.as_strided((2, 2), (1, 0), 3), x[1].as_strided((2, 3), (3, 1))
        (x.mT + 1).contiguous().as_strided((5,), (3,)), x.mT.as_strided((5,), (3,)), x[1].as_strided((4,), (2,), 1)
        aten.view_copy(x, [4, 6]), aten.permute_copy(x, [1, 0, 2]), aten.unbind_copy(m), aten.lift_fresh(x)
    """)


def test_parts(check):
    check("""
        x[1], x[-1, 1:], x[:, ::2], x[..., -3:-1], x[5:]
        x[:, 2:1], x[:, -9:9], x[..., 1::2], x[0, 0, 0], x.select(-1, 2)
        x.narrow(2, 1, 2), x.narrow(-1, -3, 2), x[: x.size(0) - 1, : x.size(2) // 2]
        x.split(3, 2), x.split([1, 2], 1), x.split_with_sizes([0, 4], -1), x.chunk(2, 1), x.chunk(3, 2), x.unbind(1)
        x.unsafe_split(2, 1), x.unsafe_chunk(2), x.tensor_split(3, 2), x.tensor_split([1, 3], -1)
        m.diagonal(), x.diagonal(1, 1, 2), x.diagonal(-1, 2, 0), m.diagonal(7), x.unfold(2, 2, 1), x.unfold(1, 2, 2)
        x.slice_scatter(y[:, :2], 1, 1), x.slice_scatter(y[..., :2], 2, None, None, 2), x.select_scatter(m, 0, -1)
        m.diagonal_scatter(v[:3], 1), x.as_strided_scatter(m[:2, :2], (2, 2), (5, 2), 1)
    """)


def test_joining_and_repeating(check):
    check("""
        torch.cat([x, y]), torch.cat([x, i, b], -1)
        torch.cat([e, m]), torch.cat([torch.empty(0), x], 1), torch.cat([x])
        torch.concat([m, m], 1), torch.concatenate([v, v])
        torch.stack([x, y], -1), torch.stack([s, s]), torch.stack([m, j], 1)
        torch.hstack([v, s]), torch.hstack([m, m]), torch.vstack([m, v]), torch.dstack([m, m])
        x.repeat(2, 1, 3), v.repeat(2, 2), x.tile(2)
        x.repeat(0, 1, 1), x.repeat_interleave(2), x.repeat_interleave(3, 1)
        x.flip(0, 2), m.fliplr(), m.flipud(), x.rot90(), x.rot90(2), x.rot90(-1, (1, 2))
        x.roll(1), x.roll(-5, 2), x.roll((1, 2), (1, -1)), x.roll(0, 0)
        x.tril(), x.triu(1), c.tril(-1), v.diag(), v.diag(-1), m.diag(1), m.diag_embed(), m.diag_embed(1, 2, 0)
        x.diff(), x.diff(2, 1, y, x), b.diff(), torch.broadcast_tensors(x, v, s)
        torch.meshgrid(v, m[:, 0], indexing="ij"), torch.meshgrid(v, m[:, 0], m[:2, 1], indexing="xy")
    """)


def test_padding(check):
    check("""
        F.pad(x, (1, 2)), F.pad(i, (1, 0, 0, 2, 1, 1), value=7), F.pad(x, (-1, 2, 1, -2), value=-inf), F.pad(b, (1, 1))
        F.pad(x, (3, 1), "reflect"), F.pad(x, (1, 2, 2, 0), "reflect"), F.pad(x[None], (1, 1, 1, 1, 1, 0), "reflect")
        F.pad(x, (5, 1), "replicate"), F.pad(x, (1, -1, 2, 0), "replicate"), F.pad(x[None], (1,) * 6, "replicate")
        F.pad(x, (2, 1), "circular"), F.pad(x[None], (1, 1, 3, 0), "circular"), F.pad(x, (2, -1), "reflect")
        aten.constant_pad_nd(x, [0, x.size(1)], 1.5)
        aten.reflection_pad1d(x, [1, 1]), aten.replication_pad1d(x, [1, 2])
        aten.reflection_pad2d(x, [1, 0, 0, 1]), aten.reflection_pad3d(x[None], [1] * 6)
        aten.replication_pad2d(x, [1, 0, 0, 1]), aten.replication_pad3d(x[None], [1] * 6)
    """)


def test_indexing(check):
    check(
        """
        x[r], x[:, q], x[r, q], x[:, q, r], x[r, :, q], x[None][:, r, :, r], x[..., [0, -1]], x[r, r, r], x[r.int(), 1:]
        aten._unsafe_index(x, [None, r]), x.index_select(2, r), x.index_select(0, r[0]), x.take(q)
        x[b[:, 0, 0] | ~b[:, 0, 0], r[:2]]  # not exported core dynamic
        x.gather(1, g), x.gather(-1, g), x.take_along_dim(g[:, :1], 2), x.take_along_dim(g), s.gather(0, r[1])
        Put(x, r[:2], 5.0), Put(x, (slice(None), q[:1], r[:2]), v[:2]), Put(x, (r[:2], slice(None), r[:2]), m[:, 0])
        Put(x, b, 0.0), Put(x, b[:, :, 0], s), Put(x, (slice(None), c), 1.0), Put(x, (slice(None), r[:2]), y[:, :1])
        x.index_put((r, r), v, accumulate=True), x.masked_scatter(c, y), aten._index_put_impl_(x.clone(), [r[:2]], m)
        F.embedding(g, m), F.embedding(r, m, padding_idx=1), F.one_hot(g, 4)
        F.one_hot(r)  # not exported core dynamic
        F.embedding_bag(g[0], m), F.embedding_bag(g[0], m, mode="max"), F.embedding_bag(g[0], m, padding_idx=1)
        F.embedding_bag(r, m, torch.tensor([0, 0, 2]), mode="sum", per_sample_weights=v[:3])
        F.embedding_bag(r, m, torch.tensor([0, 1, 3]), include_last_offset=True)
        aten._embedding_bag(m, r, r[1:])[0], aten._embedding_bag_forward_only(m, r, r[1:], False, 2)[0]
        """,
        r=torch.tensor([1, 0, 1]),
        q=torch.tensor([[2], [-1]]),
        g=torch.randint(3, (2, 2, 3)),
        Put=assigned,
    )


def test_scattering(check):
    check(
        """
        x.scatter(2, once, y), x.scatter(1, g, 9.0), x.scatter(-1, g, 2.0, reduce="multiply"), x.scatter_add(1, g, y)
        [x.scatter_reduce(1, g, y, how) for how in ("sum", "prod", "mean", "amax", "amin")]
        [x.scatter_reduce(2, g, y, how, include_self=False) for how in ("sum", "prod", "mean", "amax", "amin")]
        i.scatter_reduce(1, g, i, "mean"), i.scatter_reduce(1, g, i, "amax", include_self=False)
        x.index_add(1, r, y, alpha=2), x.index_copy(2, r[:2], y[..., :2])
        x.index_fill(-1, r, 3.0), x.index_fill(0, r, s)
        x.index_reduce(1, r, y, "mean"), x.index_reduce(1, r, y, "amax", include_self=False)
        """,
        r=torch.tensor([1, 0, 1]),
        g=torch.randint(3, (2, 2, 3)),
        once=torch.rand(2, 3, 4).argsort()[..., :2],
    )


def test_factories(check):
    check("""
        torch.zeros(2, 3), torch.ones(x.shape, dtype=torch.int32), torch.full((2,), 3)
        torch.full((), 1.5), torch.full((1,), True)  # not traced
        torch.zeros_like(i), torch.ones_like(x, dtype=torch.bool)
        torch.full_like(k, 3), x.new_zeros(2), i.new_ones((1, 2))
        x.new_full((2,), 7), torch.empty(2).fill_(1), torch.empty_like(x).zero_(), x.new_empty(4).copy_(i[0, 0])
        torch.empty_strided((2, 3), (1, 2)).fill_(s), torch.empty_permuted((2, 3), (1, 0)).fill_(2)
        aten.fill(x, 2)  # not traced
        torch.arange(5), torch.arange(x.size(2)), torch.arange(1, 9, 3)
        torch.arange(0, 1, 0.3), torch.arange(5, 0, -2.0)
        torch.arange(4, dtype=torch.float32), torch.arange(2, 2), torch.scalar_tensor(2), torch.tensor([[1, 2]]) + 1
        torch.linspace(-1, 1, 6), torch.linspace(0, 9, 4, dtype=torch.int64)
        torch.linspace(2, 3, 1), torch.logspace(0, 2, 3)
        torch.eye(3), torch.eye(2, x.size(2), dtype=torch.int32), torch.tril_indices(3, 4), torch.triu_indices(4, 3, 1)
        torch.hann_window(6), torch.hann_window(5, False)
        torch.hamming_window(4), torch.blackman_window(7), torch.hann_window(1)
    """)


def test_writes_through_views(check):
    check(
        """
        Changed(x, lambda t: t[0].add_(1)), Changed(x, lambda t: t[:, 1:, -1].mul_(2))
        Changed(x, lambda t: t[..., ::2].zero_())
        Changed(x, lambda t: t.view(6, 4).t()[1].fill_(3)), Changed(x, lambda t: t.permute(2, 0, 1)[1:3].relu_())
        Changed(m, lambda t: t.diagonal().neg_()), Changed(x, lambda t: t.unfold(2, 2, 2)[..., 0].abs_())
        Changed(x, lambda t: t.chunk(2, 2)[1].sigmoid_()), Changed(x, lambda t: t.unbind(1)[2].copy_(v))
        Changed(x, lambda t: (t[0], t.mT, t.add_(y))), Changed(x, lambda t: (t.flatten(), t[1, 1].clamp_(0, 1)))
        Changed(x, lambda t: t.reshape(4, 6).add_(1)), Changed(x, lambda t: t.mT.reshape(-1).add_(1))
        Changed(x, lambda t: t.mT.reshape(2, 2, 2, 3).add_(1)), Changed(x, lambda t: t[:, :2].flatten(1).add_(1))
        Changed(x, lambda t: t[:, :2].flatten().add_(1)), Changed(x, lambda t: t[1:].flatten().add_(1))
        Changed(x, lambda t: t.contiguous().add_(1)), Changed(x, lambda t: t.mT.contiguous().add_(1))
        Changed(x, lambda t: t.mT.mT.contiguous().add_(1)), Changed(x, lambda t: t.clone().add_(1))
        Changed(x, lambda t: t.float().add_(1))
        Changed(x, lambda t: t.double().add_(1)), Changed(x, lambda t: t.detach().add_(1))
        Changed(x, lambda t: t.unsqueeze_(0))
        Changed(m, lambda t: (t[0], t.t_()[1].add_(1))), Changed(x, lambda t: t.add_(d))
        Changed(i, lambda t: t.__iand__(j))
        Changed(x, lambda t: t.masked_fill_(b, 0).div_(2)), Put(x, (0, slice(1, 3)), v)
        Changed(x, lambda t: torch.add(y, 1, out=t)), Changed(x, lambda t: t.as_strided((2,), (5,), 1).fill_(0))
        x.clone().resize_(2, 5), x.clone().requires_grad_(False)  # not traced
        """,
        Changed=changed,
        Put=assigned,
    )


def test_queries(check_scripted):
    check_scripted("""
        x.size()[1], x.size(-1), x.dim(), x.numel(), len(x), x.stride()[0],  x.stride(1), x.storage_offset()
        x.is_contiguous(), x.mT.is_contiguous(), x.is_floating_point(), i.is_floating_point(), x.is_complex()
        int(s), float(i[0, 0, 0]), bool(s), s.item(), s.is_nonzero()
        torch.equal(x, x), torch.equal(x, y), torch.equal(x, x[:1])
        torch.allclose(x, x + 1e-9), torch.allclose(x, y)
        x.narrow(0, 0, i.sum() * 0 + 1), F.leaky_relu(x, 0.5) * s.item()
        torch.tensor([[x.size(0), 5]]), torch.tensor(float(s))
        torch.as_tensor([1.5, float(s)]), torch.as_tensor(x), not bool(s)
        aten.floordiv(x.size(2), 3)
        aten.sym_numel(x), aten.sym_stride(x, 0), aten.sym_storage_offset(x), aten.sym_is_contiguous(x)
        aten._local_scalar_dense(s), x.cpu(), x.requires_grad_(False), aten.conj(z).imag
    """)
