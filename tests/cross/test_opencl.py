"""Tailoring with the opencl backend."""

import pytest
from tailoring import allowed_imports, symbols


def kernels_in(library):
    return {name for name in ("conv", "depthwise", "softmax", "resize") if f"kernel void {name}(".encode() in library}


@pytest.mark.parametrize("target", ["host", "android-arm64-v8a"])
def test_it_holds_only_the_kernels_that_are_needed(thimble, models, tmp_path, target):
    library = tmp_path / target / "lib/libthimble.so"
    check = ["--check"] if target == "host" else []
    thimble.tailor(models["conv"], "--target", target, "--backend", "opencl", *check, "-o", tmp_path)
    assert kernels_in(library.read_bytes()) == {"conv"}
    if target != "host":
        assert symbols(library, "--dynamic", "--undefined-only") <= {name for _, name in allowed_imports("android")}
    thimble.tailor(models["conv"], "--target", target, "-o", tmp_path)
    assert b"OpenCL" not in library.read_bytes()


def test_what_cannot_be_held_is_a_wrong_call(thimble, models, tmp_path):
    for target, backend, reason in [("ios", "opencl", "iOS has no OpenCL"), ("host", "reference", "cannot hold")]:
        done = thimble.tailor(models["conv"], "--target", target, "--backend", backend, "-o", tmp_path, status=2)
        assert reason in done.stderr
