"""Public models, which are not part of the project. Each is claimed whole, custom operators too."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from support import delegate

SHARED = Path(__file__).parents[3].parent / "shared"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("folder", sorted(SHARED.glob("models/tflite/*")), ids=lambda folder: folder.name)
def test_a_public_model(folder, threads):
    mismatch = runpy.run_path(SHARED / "check-models")["mismatch"]
    case = json.loads((folder / "case.json").read_text())
    interpreter = delegate.interpreter((folder / case["model"]).read_bytes(), delegate.WHOLE, num_threads=threads)
    inputs, outputs = np.load(folder / "inputs.npz"), np.load(folder / "outputs.npz")
    feeds = [inputs[f"input_{case['inputs'].index(port['name'])}"] for port in interpreter.get_input_details()]
    for _ in range(2):
        interpreter.reset_all_variables()
        for port, got in zip(interpreter.get_output_details(), delegate.invoke(interpreter, feeds), strict=True):
            assert mismatch(got, outputs[f"output_{case['outputs'].index(port['name'])}"], case) is None
