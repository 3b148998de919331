"""Starting: cold, from a cache that is sound, stale, damaged or read-only, or with no device. A Run is a process."""

import os
import shutil

import numpy as np
import onnx
import pytest
from command import Run, thimble
from onnx import numpy_helper, parser

# Small whole numbers, so that every answer is exact.
X = np.arange(8 * 16, dtype=np.float32).reshape(8, 16) % 7
WEIGHTS = np.arange(16 * 32, dtype=np.float32).reshape(16, 32) % 5


def compile_model(folder, weights, body="y = MatMul(x, w)"):
    model = parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g (float[8,16] x) => (float[8,32] y) {{ {body} }}'
    )
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    onnx.save(model, folder / "model.onnx")
    thimble("compile", folder / "model.onnx", "-o", folder / "model.thimble")
    return folder / "model.thimble"


def run(model, cache, *flags, weights=WEIGHTS, **options):
    done = Run(model, {"x": X}, *(["--cache-dir", cache] if cache else []), *flags, **options)
    np.testing.assert_array_equal(done.output, X @ weights)
    return done


def snapshot(cache):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes()) for path in cache.iterdir()}


@pytest.fixture
def model(tmp_path):
    return compile_model(tmp_path, WEIGHTS)


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return run(compile_model(folder, WEIGHTS), folder / "cache", "--tuning=1"), folder / "cache"


@pytest.fixture
def cache(first_start, tmp_path):
    return shutil.copytree(first_start[1], tmp_path / "模型 é")


def test_a_second_start_compiles_packs_and_tunes_nothing(first_start, model, cache):
    first, before = first_start[0], snapshot(cache)
    assert (first.count("compiled"), first.count("tuned")) == (1, 1)
    second = run(model, cache, "--tuning=1")
    assert [second.count(what) for what in ("compiled", "packed", "tuned", "loaded")] == [0, 0, 0, 1]
    assert second.count("weights") == WEIGHTS.nbytes
    assert snapshot(cache) == before


def test_more_effort_tunes_again_and_none_only_reads(model, cache):
    assert [run(model, cache, f"--tuning={effort}").count("tuned") for effort in (0, 2, 2, 1)] == [0, 1, 0, 0]


def test_a_changed_weight_gives_the_new_answer(model, cache):
    run(model, cache)
    old, before = model.stat(), snapshot(cache)
    changed = WEIGHTS.copy()
    changed[3, 5] += 100
    assert compile_model(model.parent, changed).stat().st_size == old.st_size
    os.utime(model, ns=(old.st_atime_ns, old.st_mtime_ns))
    run(model, cache, weights=changed)
    assert snapshot(cache) == before


DAMAGES = {
    "emptied": lambda data: b"",
    "cut in its key": lambda data: data[:20],
    "cut by a byte": lambda data: data[:-1],
    "one bit flipped": lambda data: data[:-5] + bytes([data[-5] ^ 1]) + data[-4:],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_mended(model, cache, damage):
    for path in cache.iterdir():
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
    mending = run(model, cache, "--tuning=1")
    assert "is damaged" in mending.log
    assert (mending.count("compiled"), mending.count("tuned")) == (1, 1)
    mended = run(model, cache, "--tuning=1")
    assert (mended.count("compiled"), mended.count("tuned")) == (0, 0)


def test_a_sound_file_under_the_name_of_another_is_not_used(model, cache):
    shutil.copy(next(cache.glob("tuning-*")), next(cache.glob("conv-*")))
    assert run(model, cache).count("compiled") == 1


def test_a_read_only_cache_is_read(model, cache):
    for path in [*cache.iterdir(), cache]:
        path.chmod(0o555)
    before = snapshot(cache)
    assert run(model, cache).count("compiled") == 0
    assert snapshot(cache) == before
    cache.chmod(0o755)


def test_a_cache_that_cannot_be_written_costs_one_warning(model):
    # Unlike a folder's mode, this stops root too.
    done = run(model, model / "cache", "--tuning=1")
    assert done.log.count("nothing new is cached") == 1


def test_the_usual_folder_is_the_users_own(model, tmp_path):
    home = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": "relative", "THIMBLE_CACHE_DIR": None}
    run(model, None, env=home | {"POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR", tmp_path / "pocl")})
    folder = tmp_path / "home/.cache/thimble/opencl"
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ({"THIMBLE_OPENCL_LIBRARY": "/no/such/libOpenCL.so"}, "there is no OpenCL driver"),
        ({"THIMBLE_OPENCL_LIBRARY": "libm.so.6"}, "libm.so.6 lacks cl"),
        ({"OCL_ICD_VENDORS": "/no/such/vendors"}, "offers no OpenCL 1.2 device"),
    ],
)
def test_with_no_device_it_falls_back_or_fails(model, env, reason):
    log = run(model, None, backend="GpuAcc,CpuAcc", env=env).log
    assert "going on without backend opencl" in log and reason in log
    assert reason in thimble("bench", model, "--backend=opencl", status=1, env=env).stderr


def test_a_node_that_it_refuses_goes_to_the_next_backend(tmp_path):
    body = "p = MatMul(x, w) a = Constant<value_int = 0>() s = CumSum(p, a) y = Add(s, p)"
    model = compile_model(tmp_path, WEIGHTS, body)
    done = Run(model, {"x": X}, backend="opencl,cpu")
    np.testing.assert_array_equal(done.output, (X @ WEIGHTS).cumsum(0) + X @ WEIGHTS)
    assert "no kernel for this form of Scan" in thimble("bench", model, "--backend=opencl", status=1).stderr
