"""Layers that keep state."""

from itertools import product

import numpy as np
import pytest
from support import arrays
from support.arrays import floats, ints
from support.command import run
from support.compare import assert_matches
from tflite_nets import FLOAT, INT8, NONE, RELU, TANH, Encoding, Net, interpreter_for, options

BATCH, STEPS, INPUTS, CELLS, OUTPUTS = 2, 4, 5, 7, 3
VARIANTS = [
    dict(zip(("coupled", "peepholes", "projection", "norms"), flags, strict=True))
    for flags in product((0, 1), repeat=4)
]


def small(*shape):
    return floats(*shape, low=-0.6, high=0.6)


def gates(make, coupled):
    return [None if coupled else make(), make(), make(), make()]


def lstm_weights(matrix=small, coupled=0, peepholes=0, projection=0, norms=0):
    """Those before the states, and those after."""
    return [
        *gates(lambda: matrix(CELLS, INPUTS), coupled),
        *gates(lambda: matrix(CELLS, OUTPUTS if projection else CELLS), coupled),
        *(gates(lambda: small(CELLS), coupled)[:3] if peepholes else [None] * 3),
        *gates(lambda: small(CELLS), coupled),
        *([matrix(OUTPUTS, CELLS), small(OUTPUTS)] if projection else [None] * 2),
    ], gates(lambda: small(CELLS), coupled) if norms else []


def lstm_states(net, projection):
    return [net.state(FLOAT, BATCH, OUTPUTS if projection else CELLS), net.state(FLOAT, BATCH, CELLS)]


def sequence(net, time_major, encoding=FLOAT):
    return net.random(encoding, *((STEPS, BATCH) if time_major else (BATCH, STEPS)), INPUTS)


def test_float_lstms():
    net = Net()
    for index, variant in enumerate(VARIANTS):
        weights, norms = lstm_weights(**variant)
        time_major = index % 3 == 0
        clips = {"cellClip": 0.5, "projClip": 0.3} if index % 5 == 2 else {}
        settings = {"fusedActivationFunction": RELU if index % 7 == 1 else TANH, **clips}
        operands = [sequence(net, time_major), *weights, *lstm_states(net, variant["projection"]), *norms]
        net.op(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            operands,
            options("UnidirectionalSequenceLSTM", timeMajor=time_major, **settings),
        )
        # The second of these reads the state that the first wrote.
        states = lstm_states(net, variant["projection"])
        for _ in range(2):
            net.op("LSTM", [net.random(FLOAT, BATCH, INPUTS), *weights, *states, *norms], options("LSTM", **settings))
    net.check()


def lstm_with(net, matrix):
    operands = [sequence(net, False), *lstm_weights(matrix, projection=1)[0], *lstm_states(net, True)]
    settings = options("UnidirectionalSequenceLSTM", fusedActivationFunction=TANH)
    net.op("UNIDIRECTIONAL_SEQUENCE_LSTM", operands, settings)


def rnns_with(net, matrix):
    def layer():
        return [matrix(CELLS, INPUTS), matrix(CELLS, CELLS), small(CELLS), net.state(FLOAT, BATCH, CELLS)]

    tanh = {"fusedActivationFunction": TANH}
    net.op("RNN", [net.random(FLOAT, BATCH, INPUTS), *layer()], options("RNN", **tanh))
    net.op("UNIDIRECTIONAL_SEQUENCE_RNN", [sequence(net, False), *layer()], options("SequenceRNN", **tanh))
    operands = [sequence(net, False), *layer(), *layer(), None, None, None]
    net.op("BIDIRECTIONAL_SEQUENCE_RNN", operands, options("BidirectionalSequenceRNN", **tanh), [FLOAT] * 2)


def svdf_with(net, matrix):
    rank, memory, filters = 2, 3, 2 * OUTPUTS
    rest = [matrix(filters, INPUTS), matrix(filters, memory), small(OUTPUTS), net.state(FLOAT, BATCH, filters * memory)]
    for _ in range(memory + 1):
        net.op("SVDF", [net.random(FLOAT, BATCH, INPUTS), *rest], options("SVDF", rank=rank))


@pytest.mark.parametrize("add_layers", [lstm_with, rnns_with, svdf_with])
def test_dynamic_range_layers_equal_the_float_ones_with_their_weights(add_layers):
    def build(quantized):
        net = Net()

        def matrix(*shape):
            weights = INT8.random(*shape)
            return net.constant(weights, Encoding(np.int8, 1 / 256)) if quantized else np.float32(weights / 256)

        arrays.reseed()
        add_layers(net, matrix)
        return net

    plain, hybrid = build(quantized=False), build(quantized=True)
    interpreter = interpreter_for(plain.file(), plain.feeds)
    interpreter.invoke()
    assert_matches(run(hybrid.file(), plain.feeds), [interpreter.get_tensor(index) for index in plain.graph.outputs])


def fixed_point(net, values, dtype, scale):
    return None if values is None else net.constant(np.round(values / scale).astype(dtype), Encoding(dtype, scale))


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: "-".join(filter(variant.get, variant)))
def test_integer_lstm(variant, monkeypatch):
    if variant["peepholes"]:
        # LiteRT's integer kernel takes the peepholes to be as long as the output.
        monkeypatch.setitem(globals(), "OUTPUTS", CELLS)
    net = Net()
    weights, state, fine = Encoding(np.int8, 0.004), Encoding(np.int8, 1 / 128, 3), 2**-15
    hidden = Encoding(np.int8, 1 / 128, -2) if variant["projection"] else state
    operands, norms = lstm_weights(lambda *shape: net.weights(weights, *shape), **variant)
    bias_scale = fine / 1024 if norms else weights.scale * INT8.scale
    operands[8:11] = [fixed_point(net, peephole, np.int16, fine) for peephole in operands[8:11]]
    operands[11:15] = [fixed_point(net, bias, np.int32, bias_scale) for bias in operands[11:15]]
    operands[16] = fixed_point(net, operands[16], np.int32, weights.scale * hidden.scale)
    norms = [fixed_point(net, norm, np.int16, fine) for norm in norms or [None] * 4]
    states = [
        net.state(state, BATCH, OUTPUTS if variant["projection"] else CELLS),
        net.state(Encoding(np.int16, 1 / 2048), BATCH, CELLS),
    ]
    settings = options("UnidirectionalSequenceLSTM", fusedActivationFunction=TANH, cellClip=10.0)
    operands = [sequence(net, False, INT8), *operands, *states, *norms]
    sums = Encoding(np.int16, 1 / 4096) if variant["norms"] else FLOAT
    net.op("UNIDIRECTIONAL_SEQUENCE_LSTM", operands, settings, state, intermediates=[sums] * 4 + [hidden])
    net.check()


def test_lstm_with_diagonal_recurrent_weights():
    net = Net()
    weights = lstm_weights()[0]
    weights[4:8] = small(4, CELLS)
    settings = options("UnidirectionalSequenceLSTM", fusedActivationFunction=TANH, diagonalRecurrentTensors=True)
    net.op("UNIDIRECTIONAL_SEQUENCE_LSTM", [sequence(net, False), *weights, *lstm_states(net, False)], settings)
    net.check()


def test_basic_lstm():
    net = Net()
    operands = [net.random(FLOAT, BATCH, INPUTS), net.random(FLOAT, BATCH, CELLS), small(4 * CELLS, INPUTS + CELLS)]
    operands += [small(4 * CELLS), net.random(FLOAT, BATCH, CELLS)]
    net.op("LSTM", operands, options("LSTM", fusedActivationFunction=TANH, kernelType=1), [FLOAT] * 4)
    net.check(reference=False)


def test_quantized_basic_lstm():
    net = Net()
    state, cell, weights = (
        Encoding(np.uint8, 1 / 128, 128),
        Encoding(np.int16, 1 / 2048),
        Encoding(np.uint8, 0.004, 120),
    )
    operands = [net.random(state, BATCH, INPUTS), net.random(state, BATCH, CELLS)]
    operands += [net.weights(weights, 4 * CELLS, INPUTS + CELLS)]
    operands += [fixed_point(net, small(4 * CELLS), np.int32, state.scale * weights.scale)]
    operands += [net.input(cell.random(BATCH, CELLS) // 8, cell)]
    settings = options("LSTM", fusedActivationFunction=TANH, kernelType=1)
    results = net.op("LSTM", operands, settings, [state, cell, state, Encoding(np.int16, 1 / 4096)])
    net.outputs(*results[:2])
    net.check(reference=False)


def test_bidirectional_lstms():
    net = Net()
    # With merged batch-major outputs, LiteRT looks for the state of each sequence after the first in the wrong place.
    layouts = ((False, False), (True, False), (True, True))
    for (time_major, merged), second in product(layouts, ("none", "backward", "weighted")):
        weights = [*lstm_weights(peepholes=1, projection=1)[0], *lstm_weights(projection=1)[0]]
        extra = [None if second == "none" else sequence(net, time_major)]
        extra += [small(CELLS, INPUTS) if second == "weighted" else None for _ in range(8)]
        operands = [sequence(net, time_major), *weights, *lstm_states(net, True), *lstm_states(net, True), *extra]
        settings = options(
            "BidirectionalSequenceLSTM", fusedActivationFunction=TANH, timeMajor=time_major, mergeOutputs=merged
        )
        net.op("BIDIRECTIONAL_SEQUENCE_LSTM", operands, settings, [FLOAT] * (1 if merged else 2))
    net.check()


def test_rnns():
    net = Net()

    def layer():
        return [small(CELLS, INPUTS), small(CELLS, CELLS), small(CELLS), net.state(FLOAT, BATCH, CELLS)]

    for time_major, activation in product((False, True), (NONE, RELU, TANH)):
        net.op("RNN", [net.random(FLOAT, BATCH, INPUTS), *layer()], options("RNN", fusedActivationFunction=activation))
        settings = {"timeMajor": time_major, "fusedActivationFunction": activation}
        net.op("UNIDIRECTIONAL_SEQUENCE_RNN", [sequence(net, time_major), *layer()], options("SequenceRNN", **settings))
        second = sequence(net, time_major)
        # LiteRT's batch-major kernel forgets a second input that has no weights.
        unweighted = [second if time_major else None, None, None]
        for merged, extra in ((0, [None] * 3), (1, unweighted), (1, [second, *small(2, CELLS, INPUTS)])):
            operands = [sequence(net, time_major), *layer(), *layer(), *extra]
            both = options("BidirectionalSequenceRNN", mergeOutputs=merged, **settings)
            net.op("BIDIRECTIONAL_SEQUENCE_RNN", operands, both, [FLOAT] * (2 - merged))
    net.check()


@pytest.mark.parametrize("encoding", [FLOAT, INT8], ids=["float", "int8"])
def test_svdf(encoding):
    net = Net()
    rank, memory, filters = 2, 3, 2 * OUTPUTS
    if encoding == FLOAT:
        weights = [small(filters, INPUTS), small(filters, memory), small(OUTPUTS)]
    else:
        weights = [
            net.weights(Encoding(np.int8, 0.004), filters, INPUTS),
            net.constant(ints(filters, memory, low=-500, high=500, dtype=np.int16), Encoding(np.int16, 1e-3)),
            net.constant(ints(OUTPUTS, low=-(10**6), high=10**6), Encoding(np.int32, 1e-6)),
        ]
    state = net.state(FLOAT if encoding == FLOAT else Encoding(np.int16, 1e-3), BATCH, filters * memory)
    for _ in range(memory + 1):
        operands = [net.random(encoding, BATCH, INPUTS), *weights, state]
        net.op("SVDF", operands, options("SVDF", rank=rank, fusedActivationFunction=RELU))
    net.check()
