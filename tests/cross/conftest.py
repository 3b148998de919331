"""An installed Thimble, the models, and outputs that several tests read."""

import os
import shutil
from pathlib import Path

import pytest
from tailoring import BUILD, Thimble, run

# Windows' legacy code page has none of these letters, and a careless shell line would break on the rest.
AWKWARD_FOLDER = "模型 é's $out"


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    run(BUILD / "bin/thimble-cross-models", cwd=folder)
    return {path.stem: path for path in folder.iterdir()}


@pytest.fixture(scope="session")
def thimble(tmp_path_factory):
    """Installed outside the checkout and then moved, with spaces in its path and its cache's."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    shutil.move(folder / "first", folder / "Program Files")
    os.environ.pop("THIMBLE_ANDROID_ROOT", None)
    os.environ.setdefault("THIMBLE_CACHE_DIR", str(BUILD / "cross cache"))
    # No test may find a real adb, and through it somebody's phone.
    os.environ["PATH"] = f"{Path(__file__).parent / 'phone'}{os.pathsep}{os.environ['PATH']}"
    return Thimble(folder / "Program Files")


@pytest.fixture(scope="session")
def tailored(thimble, models, tmp_path_factory):
    """Gives a target's folder, tailored to all but the retrained model and checked, and the command's report."""
    made = {}

    def tailor(target):
        if target not in made:
            out = tmp_path_factory.mktemp("out") / AWKWARD_FOLDER
            chosen = [models[name] for name in ("conv", "mixed", "mobilenet_float", "mobilenet_int8")]
            made[target] = out, thimble.tailor(*chosen, "--target", target, "--check", "-o", out).stdout
        return made[target]

    return tailor


def pytest_addoption(parser):
    parser.addoption("--whole", action="store_true", help="also cross-build the importers, the command and all tests")
