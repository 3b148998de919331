"""Inputs that change their shapes, and state that lasts between runs."""

import numpy as np
import pytest
from delegate_nets import INFO, assert_as_litert, conv, small_net, split_net
from support import delegate
from support.arrays import floats
from support.compare import assert_matches
from tflite_nets import FLOAT, INT32, NONE, TANH, Net, interpreter_for, options


def test_a_resize_keeps_the_session(capfd):
    net = Net()
    conv(net, net.parameter(FLOAT, 1, 5, 5, 1), net.constant(np.ones((1, 3, 3, 1), np.float32)), NONE)
    interpreter = delegate.interpreter(net.file(), INFO | delegate.WHOLE)
    capfd.readouterr()
    for height, width in ((5, 5), (9, 7), (5, 5)):
        answers = delegate.invoke(interpreter, [np.ones((1, height, width, 1), np.float32)])
        assert_matches(answers, [np.full((1, height - 2, width - 2, 1), 9, np.float32)])
    assert "new session" not in capfd.readouterr().err


def test_output_shapes_are_known_before_the_run():
    interpreter = delegate.interpreter(small_net().file())
    interpreter.resize_tensor_input(0, [3, 9, 8, 4])
    interpreter.allocate_tensors()
    assert interpreter.get_output_details()[0]["shape"].tolist() == [3, 7, 6, 4]


def test_an_empty_list_that_has_no_buffer_leaves_shapes_known():
    net = Net()
    net.op("SUM", [net.random(FLOAT, 2, 3), net.tensor(INT32, [0])], options("Reducer"))
    interpreter = delegate.interpreter(net.file(), delegate.WHOLE)
    assert interpreter.get_output_details()[0]["shape"].tolist() == [2, 3]
    assert_matches(delegate.invoke(interpreter, net.feeds), net.feeds)


def test_a_partly_claimed_graph_follows():
    net = split_net()
    interpreter = delegate.interpreter(net.file())
    for shape in ((2, 9, 6, 4), (1, 7, 7, 4), (1, 20, 31, 4)):
        assert_as_litert(interpreter, net.file(), [floats(*shape)])


def test_ranks_and_the_depth_of_a_flattened_input_may_change():
    net = Net()
    net.op("FULLY_CONNECTED", [net.random(FLOAT, 2, 8), floats(3, 8), floats(3)], options("FullyConnected"))
    interpreter = delegate.interpreter(net.file(), delegate.WHOLE)
    for shape in ((2, 8), (2, 2, 4), (1, 16), (5, 8)):
        assert_as_litert(interpreter, net.file(), [floats(*shape)])


def test_an_empty_batch():
    interpreter = delegate.interpreter(small_net().file())
    interpreter.resize_tensor_input(0, [0, 6, 6, 4])
    interpreter.allocate_tensors()
    interpreter.invoke()
    assert interpreter.get_output_details()[0]["shape"].tolist() == [0, 4, 4, 4]


def test_a_bad_resize_is_named_and_can_be_undone():
    net = small_net()
    interpreter = delegate.interpreter(net.file())
    with pytest.raises(RuntimeError, match='Thimble: .*"CONV_2D#'):
        delegate.invoke(interpreter, [floats(1, 6, 6, 3)])
    assert_as_litert(interpreter, net.file(), net.feeds)


def recurrent_net(batch):
    net = Net()
    rng = np.random.default_rng(0)
    weights = [rng.uniform(-1, 1, shape).astype(np.float32) for shape in ((4, 3), (4, 4), (4,))]
    x, state = net.random(FLOAT, batch, 3), net.state(FLOAT, batch, 4)
    net.op("RNN", [x, *weights, state], options("RNN", fusedActivationFunction=TANH))
    return net, state.index


def test_state_lives_in_tflites_variable_tensors():
    net, state = recurrent_net(2)
    plain = interpreter_for(net.file(), net.feeds)
    delegated = delegate.interpreter(net.file(), delegate.WHOLE)
    chosen = floats(2, 4)
    changes = [None, None, lambda one: one.reset_all_variables(), None, lambda one: one.set_tensor(state, chosen)]
    for change in changes:
        feeds, seen = [floats(2, 3)], []
        for interpreter in (delegated, plain):
            if change:
                change(interpreter)
            seen.append([*delegate.invoke(interpreter, feeds), interpreter.get_tensor(state)])
        assert_matches(*seen)


def test_state_follows_the_batch():
    delegated = delegate.interpreter(recurrent_net(2)[0].file())
    wider, _ = recurrent_net(5)
    plain = interpreter_for(wider.file(), wider.feeds)
    for _ in range(3):
        feeds = [floats(5, 3)]
        assert_matches(delegate.invoke(delegated, feeds), delegate.invoke(plain, feeds))
