"""Runs the command on one input, and reads what the opencl backend logs."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np

THIMBLE = Path(os.environ.get("THIMBLE", Path(__file__).parents[2] / "build/release/bin/thimble")).resolve()
COUNTERS = (
    r"compiled (?P<compiled>\d+), loaded (?P<loaded>\d+); launches tuned (?P<tuned>\d+); "
    r"weights packed (?P<packed>\d+); bytes of weights (?P<weights>\d+), of tensors (?P<tensors>\d+)"
)


def thimble(*words, status=0, env=None):
    """A variable that is None in `env` is unset."""
    settings = os.environ | {"THIMBLE_LOG": "info"} | (env or {})
    environment = {name: str(value) for name, value in settings.items() if value is not None}
    done = subprocess.run([THIMBLE, *map(str, words)], capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == status, done.stderr
    return done


class Run:
    def __init__(self, model, inputs, *flags, backend="opencl", env=None):
        folder = model.parent
        for name, array in inputs.items():
            np.save(folder / f"{name}.npy", array)
        given = [f"--input={name}={folder / name}.npy" for name in inputs]
        self.log = thimble("run", model, *given, "--backend", backend, "--save", folder, *flags, env=env).stderr
        self.output = np.load(folder / "output_0.npy")

    def count(self, what):
        return int(re.search(COUNTERS, self.log)[what])
