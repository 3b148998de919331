"""Runs a model several times in one session, which the command does not do, through the library beside it."""

import os
import tempfile
from pathlib import Path

import numpy as np

from support.command import thimble_json

if "THIMBLE" in os.environ:
    os.environ.setdefault("THIMBLE_BUILD", str(Path(os.environ["THIMBLE"]).parents[1]))

from bench.thimble import Thimble  # noqa: E402 (it reads the variable)


def run_in_turn(model, calls):
    """The outputs of each call, for a file's bytes. Each call lists its inputs, which keep their shapes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        path.write_bytes(model)
        report = thimble_json("inspect", path)
        lent = {port["name"]: np.asarray(array).copy() for port, array in zip(report["inputs"], calls[0], strict=True)}
        engine = Thimble()
        run = engine.open(path, lent, threads=1)
        results = []
        for inputs in calls:
            for held, array in zip(lent.values(), inputs, strict=True):
                held[...] = np.asarray(array)
            run()
            results.append([engine.output(port["name"]) for port in report["outputs"]])
        return results
