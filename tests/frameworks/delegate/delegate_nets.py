"""Small models, and what the delegate says of them."""

import re

import numpy as np
from support import delegate
from support.compare import assert_matches
from tflite_nets import FLOAT, RELU, VALID, Encoding, Net, interpreter_for, options

INFO = {"logging-severity": "info"}


def conv(net, x, weights, activation=RELU):
    settings = options("Conv2D", padding=VALID, strideW=1, strideH=1, fusedActivationFunction=activation)
    return net.op("CONV_2D", [x, weights, np.zeros(net.stored(weights).shape[0], np.float32)], settings)


def small_net(channels=4):
    net = Net()
    net.op("TANH", [conv(net, net.random(FLOAT, 1, 6, 6, channels), net.weights(FLOAT, channels, 3, 3, channels))])
    net.graph.outputs = net.graph.outputs[-1:]
    return net


def foreign(net, x, *shape):
    """x + x, by an operator that LiteRT runs and Thimble does not."""
    return net.op("STABLEHLO_ADD", [x, x], shape=shape)


def split_net():
    """Two convolutions that share float16 weights, with a foreign operator between."""
    net = Net()
    weights = net.op("DEQUANTIZE", [net.weights(Encoding(np.float16), 4, 3, 3, 4)], to=FLOAT, shape=(4, 3, 3, 4))
    first = conv(net, net.random(FLOAT, 1, 7, 7, 4), weights)
    net.outputs(conv(net, foreign(net, first, 1, 5, 5, 4), weights), first)
    return net


def litert_answers(file, feeds):
    plain = interpreter_for(file, feeds, reference=False)
    plain.invoke()
    return [plain.get_tensor(port["index"]) for port in plain.get_output_details()]


def assert_as_litert(interpreter, file, feeds):
    assert_matches(delegate.invoke(interpreter, feeds), litert_answers(file, feeds))


def claims(log):
    """For each graph, how many nodes were claimed, and how many there are."""
    return [(int(claimed), int(total)) for claimed, total in re.findall(r"claimed (\d+) of (\d+) nodes", log)]


def partitions(interpreter):
    return sum(node["op_name"] == "DELEGATE" for node in interpreter._get_ops_details())
