"""What the tests of the Python, Java, .NET and Swift packages share. They work outside the checkout."""

import os
import re
import shutil

import pytest
from tailoring import BUILD, ROOT, run

# These are copied out, and run against an installed package.
collect_ignore = ["python"]
# The cross suite has compiled the runtime there already.
os.environ.setdefault("THIMBLE_CACHE_DIR", str(BUILD / "cross cache"))
os.environ["POCL_CACHE_DIR"] = str(BUILD / "pocl cache")


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Windows' legacy code page cannot spell this folder's name."""
    folder = tmp_path_factory.mktemp("models") / "模型 é"
    folder.mkdir()
    run(BUILD / "bin/thimble-binding-models", cwd=folder)
    shutil.copy(ROOT / "examples/digits/digits.tflite", folder)
    return folder


@pytest.fixture(scope="session")
def plugins(models):
    """Builds the sample plug-in for a target, or for the host, and gives its folder."""

    def build(triple=None):
        folder = models / f"plug-ins for {triple or 'the host'}"
        folder.mkdir(exist_ok=True)
        library = folder / f"Example_Sample_backend.{'dll' if triple and 'mingw' in triple else 'so'}"
        flags = ["-shared", "-O1", "-fuse-ld=lld", "-I", ROOT / "include", *([f"--target={triple}"] if triple else [])]
        run("clang-19", *flags, "-fPIC", ROOT / "examples/plugin/sample_backend.c", "-o", library)
        return folder

    return build


@pytest.fixture(scope="session")
def example():
    def first_block(page, language):
        code = re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]
        assert len(code.splitlines()) <= 10
        return code

    return first_block
