"""Arm NN's keys, and the header's options."""

import ctypes
import re
from types import SimpleNamespace

import pytest
from delegate_nets import INFO, assert_as_litert, small_net, split_net
from support import delegate

IDLE = {
    "enable-fast-math": "true",
    "reduce-fp32-to-bf16": "1",
    "save-cached-network": "0",
    "gpu-mlgo-tuning-file": "heuristics.bin",
    "gpu-kernel-profiling-enabled": "false",
    "internal-profiling-detail": "2",
    "debug-data": True,
    "infer-output-shape": "true",
    "allow-expanded-dims": "false",
    "memory-import": "true",
    "enable-external-profiling": "true",
    "timeline-profiling": "true",
    "file-only-external-profiling": "true",
    "outgoing-capture-file": "out.bin",
    "incoming-capture-file": "in.bin",
    "counter-capture-period": "10000",
    "profiling-file-format": "binary",
}


def log_of(capfd, options, **settings):
    """From a delegate's whole life, in which it gives the right answer."""
    net = small_net()
    interpreter = delegate.interpreter(net.file(), options, **settings)
    assert_as_litert(interpreter, net.file(), net.feeds)
    del interpreter
    return "".join(line for line in capfd.readouterr().err.splitlines(True) if line.startswith("thimble: "))


def last_session(log):
    return re.findall(r"new session: backend (\w+),.* threads (\d+)", log)[-1]


def test_it_is_silent_by_default(capfd):
    assert log_of(capfd, None) == log_of(capfd, {"backends": "CpuAcc"}) == ""


@pytest.mark.parametrize(
    ("backends", "first"),
    [
        (None, "cpu"),
        ("CpuAcc", "cpu"),
        ("CpuRef", "reference"),
        ("CpuRef,CpuAcc", "reference"),
        ("EthosNAcc,CpuAcc", "cpu"),
    ],
)
def test_backends(capfd, backends, first):
    assert last_session(log_of(capfd, INFO | ({"backends": backends} if backends else {})))[0] == first


def test_a_plugin_is_found_in_the_backends_path(capfd):
    settings = {"backends": "ReferencePlugin", "dynamic-backends-path": delegate.BUILD / "lib/plugins"}
    assert last_session(log_of(capfd, INFO | settings))[0] == "ReferencePlugin"


def test_a_gpu_list_works_with_or_without_one(capfd, tmp_path):
    settings = {
        "backends": "GpuAcc,CpuAcc",
        "gpu-tuning-level": 0,
        "gpu-tuning-file": tmp_path / "tuning",
        "cached-network-filepath": tmp_path / "network",
        "reduce-fp32-to-fp16": False,
        "gpu-enable-profiling": "false",
    }
    log = log_of(capfd, INFO | settings)
    if last_session(log)[0] == "opencl":
        assert [path.name for path in tmp_path.iterdir()] == ["tuning.thimble-cache"]
    else:
        assert "going on without backend opencl" in log


@pytest.mark.parametrize(("key", "of_interpreter", "used"), [(None, None, 1), (None, 3, 3), (0, 3, 3), (2, 3, 2)])
def test_threads_are_the_interpreters_unless_set(capfd, key, of_interpreter, used):
    options = INFO | ({} if key is None else {"number-of-threads": key})
    assert last_session(log_of(capfd, options, num_threads=of_interpreter))[1] == str(used)


def test_the_interpreters_threads_may_change_later(capfd):
    net = small_net()
    interpreter = delegate.interpreter(net.file(), INFO)
    interpreter._interpreter.SetNumThreads(2)
    assert_as_litert(interpreter, net.file(), net.feeds)
    assert last_session(capfd.readouterr().err)[1] == "2"


def test_keys_with_no_effect_say_so(capfd):
    assert re.findall(r"warning: option (\S+) has no effect", log_of(capfd, IDLE)) == list(IDLE)
    assert log_of(capfd, IDLE | {"logging-severity": "error"}) == ""


def test_severity(capfd):
    assert "debug: planned" in log_of(capfd, {"logging-severity": "trace"})
    assert "debug" not in log_of(capfd, INFO)


def test_the_profile_is_logged_at_the_end(capfd):
    assert re.search(r'mean times of 1 runs:\n.* us: \S+, for "', log_of(capfd, {"enable-internal-profiling": 1}))
    assert log_of(capfd, {"enable-internal-profiling": "false"}) == ""


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("backend", "CpuAcc", 'there is no option "backend". The options are: backends, '),
        ("backends", "CpuAcc,Abacus", 'there is no backend "Abacus"'),
        ("backends", "EthosNAcc", 'there is no backend "EthosNAcc"'),
        ("backends", "", "option backends takes a value"),
        ("logging-severity", "loud", 'takes one of trace, debug, info, warning, error, fatal, not "loud"'),
        ("number-of-threads", "65", 'takes a number from 0 to 64, not "65"'),
        ("number-of-threads", "2x", "takes a number"),
        ("number-of-threads", "-1", "takes a number"),
        ("number-of-threads", "", "takes a number"),
        ("gpu-tuning-level", "4", "takes a number from 0 to 3"),
        ("enable-fast-math", "yes", 'option enable-fast-math takes one of false, true, 0, 1, not "yes"'),
        ("profiling-file-format", "json", "takes one of binary"),
        ("serialize-to-dot", "/no/such/folder/plot.dot", "cannot write the plot"),
    ],
)
def test_a_bad_option_fails_through_the_callback(key, value, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        delegate.load({key: value})


def test_with_no_callback_the_reason_goes_to_standard_error(capfd):
    create = ctypes.CDLL(delegate.LIBRARY).tflite_plugin_create_delegate
    create.restype = ctypes.c_void_p
    words = ctypes.c_char_p * 1
    assert create(words(b"\x1b[2Jkey"), words(b"1"), ctypes.c_size_t(1), None) is None
    assert 'there is no option "?[2Jkey"' in capfd.readouterr().err


LOG = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", ctypes.c_size_t),
        ("backends", ctypes.c_char_p),
        ("threads", ctypes.c_int32),
        *((name, ctypes.c_char_p) for name in ("backend_path", "cache_dir")),
        *((name, ctypes.c_int32) for name in ("fp16", "tuning", "no_fallback", "profile")),
        ("plot_path", ctypes.c_char_p),
        ("log", LOG),
        ("log_user", ctypes.c_void_p),
    )


def test_the_headers_functions():
    library, messages = ctypes.CDLL(delegate.LIBRARY), []
    library.thimble_delegate_create.restype = ctypes.c_void_p
    log = LOG(lambda _user, _level, message: messages.append(message.decode()))
    options = Options(ctypes.sizeof(Options), b"reference", 2, log=log)
    for given in (None, ctypes.byref(options)):
        pointer = library.thimble_delegate_create(given)
        net = split_net()
        interpreter = delegate.interpreter(
            net.file(), delegate=SimpleNamespace(_get_native_delegate_pointer=pointer.__int__)
        )
        assert_as_litert(interpreter, net.file(), net.feeds)
        del interpreter
        library.thimble_delegate_free(ctypes.c_void_p(pointer))
    assert last_session("\n".join(messages)) == ("reference", "2")
    for field, value in (("threads", -1), ("backends", b"abacus")):
        assert (
            library.thimble_delegate_create(ctypes.byref(Options(ctypes.sizeof(Options), log=log, **{field: value})))
            is None
        )
        assert messages[-1].startswith("there is no delegate: ")
    library.thimble_delegate_free(None)
