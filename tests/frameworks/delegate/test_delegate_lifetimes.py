"""Many interpreters, at once and one after another."""

import ctypes
import gc
import os
from concurrent.futures import ThreadPoolExecutor

from delegate_nets import litert_answers, small_net, split_net
from support import delegate
from support.arrays import floats
from support.compare import assert_matches
from tflite_nets import FLOAT, Net, options


class HeapFacts(ctypes.Structure):
    """glibc's mallinfo2."""

    _fields_ = (
        ("before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("between", ctypes.c_size_t * 2),
        ("used", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    )


def heap_bytes():
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapFacts
    facts = mallinfo()
    return facts.used + facts.mapped


def handles():
    return [len(os.listdir(f"/proc/self/{kind}")) for kind in ("task", "fd")]


def test_a_thousand_cycles_leak_nothing():
    net = split_net()
    file = net.file()

    def growth_in_a_thousand():
        before = heap_bytes()
        for _ in range(1000):
            delegate.invoke(delegate.interpreter(file, {"backends": "CpuAcc", "number-of-threads": 2}), net.feeds)
            gc.collect(0)
        return heap_bytes() - before, handles()

    # Python's own tables grow in the first. A leak would take 32 bytes a cycle, which is malloc's smallest block.
    (_, held), (growth, still_held) = growth_in_a_thousand(), growth_in_a_thousand()
    assert growth < 1000 * 16
    assert still_held == held


def test_one_delegate_serves_interpreters_on_many_threads():
    shared = delegate.load({"number-of-threads": 2})
    files = [small_net().file(), split_net().file()]
    jobs = [(files[index % 2], [floats(1, 7 + index, 9, 4)]) for index in range(8)]

    def work(job):
        interpreter = delegate.interpreter(job[0], delegate=shared)
        return [delegate.invoke(interpreter, job[1]) for _ in range(50)]

    with ThreadPoolExecutor(len(jobs)) as pool:
        for job, runs in zip(jobs, pool.map(work, jobs), strict=True):
            expected = litert_answers(*job)
            for answers in runs:
                assert_matches(answers, expected)


def test_interpreters_of_one_model_share_its_weights():
    net = Net()
    weights = floats(1024, 1024)
    net.op("FULLY_CONNECTED", [net.random(FLOAT, 1, 1024), weights, None], options("FullyConnected"))
    file = net.file()
    interpreters = [delegate.interpreter(file)]
    with_one = heap_bytes()
    interpreters += [delegate.interpreter(file) for _ in range(7)]
    assert heap_bytes() - with_one < weights.nbytes / 4
    del interpreters[:-1]
    assert_matches(delegate.invoke(interpreters[0], net.feeds), [net.feeds[0] @ weights.T])
