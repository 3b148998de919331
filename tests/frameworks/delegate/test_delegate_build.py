"""The library, and building it apart from the project."""

import os
import shutil
import subprocess
from pathlib import Path

from delegate_nets import assert_as_litert, split_net
from support import delegate

ROOT = Path(__file__).parents[3]


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_exports_four_functions_and_needs_no_tflite():
    exports = output_of("llvm-nm-19", "--dynamic", "--defined-only", "--format=just-symbols", delegate.LIBRARY)
    assert exports.split() == [
        "tflite_plugin_create_delegate",
        "tflite_plugin_destroy_delegate",
        "thimble_delegate_create",
        "thimble_delegate_free",
    ]
    assert "TfLite" not in output_of("llvm-nm-19", "--dynamic", "--undefined-only", delegate.LIBRARY)


def test_it_builds_on_its_own_against_an_installed_thimble(tmp_path, monkeypatch):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    output_of("cmake", "--install", delegate.BUILD, "--prefix", prefix)
    source = shutil.copytree(ROOT / "src/delegate", tmp_path / "source")
    # Optimizing would only take longer.
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_BUILD_TYPE=None"]
    output_of("cmake", "-S", source, "-B", build, "-DCMAKE_C_COMPILER=clang-19", *settings)
    output_of("cmake", "--build", build, "--parallel", os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "2"))
    monkeypatch.setattr(delegate, "LIBRARY", build / "lib/libthimble_delegate.so")
    net = split_net()
    assert_as_litert(delegate.interpreter(net.file()), net.file(), net.feeds)
