"""The library, and building it apart from the project."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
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


APP = """
#include <thimble/delegate.h>
int main() {
  thimble_delegate_options options = {sizeof(options)};
  options.threads = 2;
  TfLiteDelegate* delegate = thimble_delegate_create(&options);
  thimble_delegate_free(delegate);
  return delegate == nullptr;
}
"""
APP_BUILD = """
cmake_minimum_required(VERSION 3.25)
project(App C CXX)
find_package(Thimble REQUIRED)
add_executable(app app.cc)
target_link_libraries(app Thimble::delegate)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", delegate.BUILD, "--prefix", folder)
    return folder


def built(source, prefix):
    """Optimizing would only take longer."""
    settings = ["-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_BUILD_TYPE=None"]
    output_of("cmake", "-S", source, "-B", source / "build", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    output_of("cmake", "--build", source / "build", "--parallel", os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "2"))
    return source / "build"


def test_an_app_links_the_installed_one(tmp_path, prefix):
    (tmp_path / "app.cc").write_text(APP)
    (tmp_path / "CMakeLists.txt").write_text(APP_BUILD)
    assert output_of(built(tmp_path, prefix) / "app") == ""


def test_it_builds_on_its_own_against_an_installed_thimble(tmp_path, prefix, monkeypatch):
    build = built(shutil.copytree(ROOT / "src/delegate", tmp_path / "source"), prefix)
    monkeypatch.setattr(delegate, "LIBRARY", build / "lib/libthimble_delegate.so")
    net = split_net()
    assert_as_litert(delegate.interpreter(net.file()), net.file(), net.feeds)
