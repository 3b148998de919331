"""Fourier transforms, the audio front end and CTC decoding."""

import io
import itertools
import wave

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import complexes, floats, ints
from support.command import CommandError
from support.tf_graphs import raw_op

ops = tf.raw_ops


def test_fourier_transforms(cases):
    waves, spectra = cases.feed(floats(2, 4, 6, 10)), cases.feed(complexes(2, 4, 6, 7))
    for axes, suffix in enumerate(("", "2D", "3D"), 1):
        cases.expect([raw_op(name + suffix, [spectra]) for name in ("FFT", "IFFT")])
        for lengths in ([4, 6, 10], [3, 5, 7], [2, 4, 8]):
            cases.expect(raw_op(f"RFFT{suffix}", [waves, lengths[-axes:]]))
            cases.expect(raw_op(f"IRFFT{suffix}", [spectra, lengths[-axes:]]))
    cases.expect(tf.signal.rfft(waves, [16]))
    sound = cases.feed(floats(2, 200))
    cases.expect([tf.signal.stft(sound, 40, 16), tf.signal.dct(sound, norm="ortho")])
    cases.expect(tf.signal.inverse_stft(tf.signal.stft(sound, 32, 16), 32, 16))
    cases.check()


def wav_file(samples, rate=16000, width=2, extra_chunk=b""):
    with io.BytesIO() as file:
        with wave.open(file, "wb") as writer:
            writer.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
            writer.writeframes(samples.tobytes())
        plain = file.getvalue()
    return plain[:36] + extra_chunk + plain[36:]


def pcm(frames, channels):
    samples = ints(frames, channels, low=-32768, high=32768, dtype=np.int16)
    samples[-1] = 0x0101  # a .npy file loses trailing NULs
    return samples


def test_wav_files(cases):
    for channels, chunk in [(1, b""), (2, b"LIST\x04\x00\x00\x00INFO")]:
        file = cases.feed(wav_file(pcm(50, channels), 8000, extra_chunk=chunk))
        cases.expect(ops.DecodeWav(contents=file))
        cases.expect([tf.audio.decode_wav(file, *wanted) for wanted in [(1, 20), (3, 70)]])
    cases.expect(ops.EncodeWav(audio=cases.feed(floats(30, 2, low=-1.2, high=1.2)), sample_rate=44100))
    cases.check()


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (b"ID3 and so on and so on", "not a WAV file"),
        (wav_file(np.ones((9, 1), np.uint8), width=1), "16-bit PCM.*8 bits"),
        (wav_file(np.full((9, 1), 0x0101, np.int16))[:-4], "cut short"),
    ],
    ids=["other", "8-bit", "short"],
)
def test_bad_wav_files(cases, file, message):
    with pytest.raises(CommandError, match=message):
        cases.results([tf.audio.decode_wav(cases.feed(file)).audio])


def test_audio_features(cases):
    sound, rate = tf.audio.decode_wav(cases.feed(wav_file(pcm(1500, 2))))
    for (size, stride), squared in itertools.product([(480, 160), (256, 300), (1500, 10)], (False, True)):
        cases.expect(ops.AudioSpectrogram(input=sound, window_size=size, stride=stride, magnitude_squared=squared))
    cases.expect(ops.AudioSpectrogram(input=sound, window_size=2000, stride=100))
    power = ops.AudioSpectrogram(input=sound, window_size=640, stride=320, magnitude_squared=True)
    cases.expect([ops.Mfcc(spectrogram=given, sample_rate=rate) for given in (power, power * 0)])
    limits = {"lower_frequency_limit": 125, "upper_frequency_limit": 8000}
    cases.expect(
        ops.Mfcc(spectrogram=power, sample_rate=16000, filterbank_channel_count=26, dct_coefficient_count=26, **limits)
    )
    cases.check()


def test_ctc_decoding(cases):
    lengths = cases.feed(np.int32([20, 7, 13]))
    for classes, merge in itertools.product((3, 8), (False, True)):
        given = {"inputs": cases.feed(floats(20, 3, classes)), "sequence_length": lengths, "merge_repeated": merge}
        cases.expect([ops.CTCGreedyDecoder(**given, blank_index=blank) for blank in (-1, 0, -2)])
        for width, paths in [(1, 1), (3, 2), (10, 4), (100, 2)]:
            cases.expect(ops.CTCBeamSearchDecoder(**given, beam_width=width, top_paths=paths))
    nothing = {"inputs": cases.feed(floats(4, 1, 3)), "sequence_length": [0]}
    cases.expect([ops.CTCGreedyDecoder(**nothing), ops.CTCBeamSearchDecoder(**nothing, beam_width=2, top_paths=1)])
    cases.check()
