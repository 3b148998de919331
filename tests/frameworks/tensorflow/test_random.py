"""Random numbers, most of which for the same seeds are TensorFlow's own."""

import numpy as np
import tensorflow as tf
from support.arrays import floats
from support.tf_graphs import raw_op, session

ops = tf.raw_ops


def test_seeded(cases):
    shape, seeds = cases.feed(np.int32([3, 7])), {"seed": 5, "seed2": 11}
    for dtype in (tf.float32, tf.float64):
        for name in ("RandomUniform", "RandomStandardNormal", "TruncatedNormal"):
            cases.expect(raw_op(name, [shape], dtype=dtype, **seeds))
    for dtype in (np.int32, np.int64):
        cases.expect(raw_op("RandomUniformInt", [shape, dtype(-5), dtype(90)], **seeds))
    cases.expect(raw_op("Multinomial", [cases.feed(floats(3, 6)), 9], **seeds))
    cases.check()


def test_stateless(cases):
    shape = cases.feed(np.int64([3, 7]))
    for seed in (cases.feed(np.int32([3, -4])), np.int64([2**40, 9])):
        key, counter = ops.StatelessRandomGetKeyCounter(seed=seed)
        cases.expect([key, counter, ops.StatelessRandomGetKeyCounterAlg(seed=seed)])
        for version, stream in [("", [shape, seed]), ("V2", [shape, key, counter, ops.StatelessRandomGetAlg()])]:
            for name in ("StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal"):
                cases.expect([raw_op(name + version, stream, dtype=dtype) for dtype in (tf.float32, tf.float64)])
            for dtype in (tf.uint64, tf.int32):
                cases.expect(raw_op(f"StatelessRandomUniformFullInt{version}", stream, dtype=dtype))
            cases.expect(raw_op(f"StatelessRandomUniformInt{version}", [*stream, -5, 90]))
        cases.expect(raw_op("StatelessMultinomial", [cases.feed(floats(3, 6)), 9, seed], output_dtype=tf.int32))
    cases.expect(tf.random.stateless_normal([5], [1, 2]))
    cases.check()


def test_unseeded_streams_differ(cases):
    first, second = cases.results([ops.RandomUniform(shape=[4000], dtype=tf.float32) for _ in range(2)])
    assert abs(first.mean() - 0.5) < 0.02
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.06


def test_shuffle_permutes_rows(cases):
    rows = np.arange(100, dtype=np.int32).reshape(50, 2)
    (shuffled,) = cases.results([tf.random.shuffle(cases.feed(rows), seed=1)])
    assert (shuffled[np.argsort(shuffled[:, 0])] == rows).all()
    assert (shuffled != rows).mean() > 0.8


def distribution_gap(one, other):
    """The Kolmogorov-Smirnov statistic."""
    points = np.concatenate([one, other])
    shares = [np.searchsorted(np.sort(sample), points, "right") / len(sample) for sample in (one, other)]
    return np.abs(shares[0] - shares[1]).max()


def test_gamma_and_poisson_have_the_same_distributions(cases):
    cases.allow_retired()
    count, parameters, seed = 3000, np.float32([0.3, 1, 9.5, 10, 70]), [3, 4]
    shape = [count, len(parameters)]
    drawn = [
        raw_op(name, [[count], parameters], seed=1) for name in ("RandomGamma", "RandomPoisson", "RandomPoissonV2")
    ]
    drawn += [
        raw_op("StatelessRandomGammaV2", [shape, seed, parameters]),
        raw_op("StatelessRandomGammaV3", [shape, *ops.StatelessRandomGetKeyCounterAlg(seed=seed), parameters]),
        raw_op("StatelessRandomPoisson", [shape, seed, parameters], dtype=tf.int32),
    ]
    with session(cases.graph) as running:
        wanted = running.run(drawn)
    for got, want in zip(cases.results(drawn), wanted, strict=True):
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        # Samples of one distribution are this far apart once in 10,000 times.
        assert max(map(distribution_gap, got.T, want.T)) < 2.23 * np.sqrt(2 / count)
