"""Runs models that use the custom operators of tests/plugins/operators.c."""

import atexit
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from support import command

ROOT = Path(__file__).parents[3]


@cache
def _library():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    library = Path(folder.name) / "operators.so"
    source = ROOT / "tests/plugins/operators.c"
    subprocess.run(["clang-19", "-shared", "-fPIC", "-I", ROOT / "include", source, "-o", library], check=True)
    return library


def run(model, inputs, mode=command.MODES[0]):
    return command.run(model, inputs, mode=mode, flags=("--custom-ops", _library()))


def described(output):
    """What Describe says that it was given."""
    return dict(word.split("=") for word in output.tobytes().rstrip(b"\0").decode().split())
