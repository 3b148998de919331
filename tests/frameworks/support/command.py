"""Runs the `thimble` command on numpy arrays."""

import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np


class CommandError(Exception):
    """The command exited with 1, as it does for a bad model or input. Any other failure is an AssertionError."""


@dataclass(frozen=True)
class Mode:
    """One way to run a model."""

    backend: str | None = None
    compiled: bool = False
    optimized: bool = True


# Between them these cover both backends, the optimizer on and off, and the `.thimble` file.
MODES = (Mode(), Mode(backend="reference", compiled=True, optimized=False))


def thimble(*words, env=None):
    """The command's standard output."""
    default = Path(__file__).parents[3] / "build/release/bin/thimble"
    command = shlex.split(os.environ["THIMBLE"]) if "THIMBLE" in os.environ else [default]
    done = subprocess.run(
        [*command, *map(str, words)],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
        timeout=600,
        check=False,
    )
    if done.returncode == 1:
        raise CommandError(done.stderr.strip())
    assert done.returncode == 0, f"exit status {done.returncode}: {done.stderr}"
    return done.stdout


def thimble_json(*words):
    return json.loads(thimble(*words, "--json"))


def as_array(value):
    """Strings, which the frameworks hold as objects, become dtype S."""
    array = np.asarray(value)
    if array.dtype.kind not in "OU":
        return array
    strings = [item.encode() if isinstance(item, str) else item for item in array.ravel().tolist()]
    return np.array(strings, dtype="S").reshape(array.shape)


def _flags(flag, values):
    return [word for value in values for word in (flag, value)]


def run(model, inputs, outputs=(), mode=MODES[0], signature=None, flags=()):
    """The outputs, in order, of a model: a path or a file's bytes.

    `inputs` maps names to arrays, or lists arrays in the model's order. With no `outputs`, the model's own are given.
    """
    env = {} if mode.optimized else {"THIMBLE_OPTIMIZE": "0"}
    chosen = _flags("--signature", [signature] if signature else [])
    names = list(inputs) if isinstance(inputs, dict) else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(model, bytes | bytearray):
            (folder / "model").write_bytes(model)
            model = folder / "model"
        if mode.compiled:
            ports = _flags("--input", names) + _flags("--output", outputs)
            thimble("compile", model, *ports, *chosen, *flags, "-o", folder / "model.thimble", env=env)
            model, chosen = folder / "model.thimble", []
        files = []
        for index, array in enumerate(inputs.values() if names else inputs):
            path = folder / f"input_{index}.npy"
            np.save(path, as_array(array))
            files.append(f"{names[index]}={path}" if names else path)
        ports = _flags("--input", files) + _flags("--output", outputs)
        backend = _flags("--backend", [mode.backend] if mode.backend else [])
        thimble("run", model, *ports, *chosen, *flags, *backend, "--save", folder, env=env)
        return [np.load(folder / f"output_{index}.npy") for index in range(len(list(folder.glob("output_*.npy"))))]
