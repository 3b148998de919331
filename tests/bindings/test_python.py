"""pip installs the package into new environments, from a wheel and from a git URL."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from tailoring import BUILD, ROOT, run

CLASSIFY = ("run", ROOT / "examples/digits/digits.tflite", "--input", ROOT / "examples/digits/seven.png")
LABELS = ("--labels", ROOT / "examples/digits/labels.txt", "--top", "1")


def pip(environment, command, *arguments):
    # Built as the command under test was, so that ccache has every object already.
    build_type = re.search("CMAKE_BUILD_TYPE:.*=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    run(environment / "pip", command, "--no-cache-dir", *arguments, env={"SKBUILD_CMAKE_BUILD_TYPE": build_type})


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder / "venv é")
    return folder / "venv é/bin"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of an environment that has the wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = new_environment(folder)
    pip(environment, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("thimble_nn-*.whl")
    pip(environment, "install", "--no-compile", wheel, "mypy", "pytest")
    return environment


def check_example(environment, example, models):
    assert run(environment / "python", "-c", example("python.md", "python"), cwd=models).stdout == "1\n"
    assert "seven" in run(environment / "thimble", *CLASSIFY, *LABELS).stdout


def test_the_example_runs_from_a_wheel(installed, example, models):
    check_example(installed, example, models)


def test_the_example_runs_from_a_git_url(tmp_path, example, models):
    environment = new_environment(tmp_path)
    pip(environment, "install", "--no-compile", f"git+{ROOT.as_uri()}")
    check_example(environment, example, models)


def test_the_interface(installed, models, plugins, tmp_path):
    shutil.copytree(Path(__file__).with_name("python"), tmp_path / "tests")
    settings = {"MODELS": models, "PLUGINS": plugins(), "PYTEST_ADDOPTS": ""}
    done = run(installed / "python", "-m", "pytest", "-q", "-W", "error", cwd=tmp_path, env=settings, timeout=300)
    print(done.stdout)


def test_type_checkers_see_the_types(installed, example, tmp_path):
    (tmp_path / "app.py").write_text(example("python.md", "python") + "thimble.Session(model, threads='2')\n")
    report = run(installed / "python", "-m", "mypy", "--strict", "app.py", cwd=tmp_path, status=1).stdout
    assert re.findall(r"^app.py:(\d+): error: .*\[(.*)\]", report, re.MULTILINE) == [("11", "arg-type")]


def test_the_command_tailors_with_what_the_wheel_holds(installed, models, tmp_path):
    done = run(installed / "thimble", "tailor", models / "digits.tflite", "--check", "-o", "out", cwd=tmp_path)
    assert "and passed" in done.stdout
    assert not any(map(os.path.islink, (installed.parent / "share/thimble").rglob("*")))
    assert (tmp_path / "out/host/lib/libthimble.so").exists()
