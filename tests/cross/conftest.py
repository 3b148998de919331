"""An installed Thimble, the models, and outputs that several tests read."""

import os
import shutil
from pathlib import Path

import pytest
from tailoring import BUILD, CHECKED_MODELS, ROOT, Thimble, run

# Windows' legacy code page has none of these letters, and a careless shell line would break on the rest.
AWKWARD_FOLDER = "模型 é's $out"


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    run(BUILD / "bin/thimble-cross-models", cwd=folder)
    return {path.stem: path for path in [*folder.iterdir(), ROOT / "tests/models/switch_lookup_pool.pb"]}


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
    """Gives a target's folder, tailored to CHECKED_MODELS and checked, and the finished command."""
    made = {}

    def tailor(target):
        if target not in made:
            out = tmp_path_factory.mktemp("out") / AWKWARD_FOLDER
            done = thimble.tailor(*(models[name] for name in CHECKED_MODELS), "--target", target, "--check", "-o", out)
            assert "refuses made-up inputs" not in done.stderr
            made[target] = out, done
        return made[target]

    return tailor


def pytest_addoption(parser):
    parser.addoption("--whole", action="store_true", help="also cross-build the importers, the command and all tests")
