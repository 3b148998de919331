"""A model to time, with its inputs and its own framework's answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# By the model's suffix; a SavedModel is a folder with none.
FRAMEWORKS = {".tflite": "LiteRT", ".onnx": "ONNX Runtime", ".pt2": "PyTorch", "": "TensorFlow"}


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    inputs: dict[str, Array]
    outputs: dict[str, Array]
    limits: dict[str, Any]

    @staticmethod
    def read(folder: Path) -> "Case":
        facts = json.loads((folder / "case.json").read_text())

        def tensors(kind: str) -> dict[str, Array]:
            with np.load(folder / f"{kind}s.npz") as arrays:
                return {name: arrays[f"{kind}_{index}"] for index, name in enumerate(facts[f"{kind}s"])}

        return Case(folder.name, folder / facts["model"], tensors("input"), tensors("output"), facts)

    def write(self) -> None:
        """Beside the model. case.json comes last, so a folder that has it is whole."""
        folder, facts = self.model.parent, {"model": self.model.name, **self.limits}
        for kind, tensors in (("input", self.inputs), ("output", self.outputs)):
            arrays: dict[str, Any] = {f"{kind}_{index}": array for index, array in enumerate(tensors.values())}
            np.savez(folder / f"{kind}s.npz", **arrays)
            facts[f"{kind}s"] = list(tensors)
        (folder / "case.json").write_text(json.dumps(facts, indent=1))

    @property
    def framework(self) -> str:
        return FRAMEWORKS[self.model.suffix]

    @property
    def is_quantized(self) -> bool:
        return self.name.endswith("int8")

    def find(self, *suffixes: str) -> Path:
        """The model in the first of these formats that its framework saved it in."""
        for suffix in suffixes:
            if (path := self.model.with_suffix(suffix)).exists():
                return path
        raise ValueError(f"it has no converter here for {self.framework}'s models")

    def accepts(self, answers: Sequence[Array]) -> bool:
        return all(map(self._agrees, answers, self.outputs.values())) and len(answers) == len(self.outputs)

    def _agrees(self, answer: Array, expected: Array) -> bool:
        if answer.squeeze().shape != expected.squeeze().shape:  # ncnn has no batch axis
            return False
        answer = answer.reshape(expected.shape)
        is_float = expected.dtype.kind == "f"
        if self.limits.get("same_argmax") and not is_float:
            return bool(answer.argmax() == expected.argmax())
        if expected.ndim > 1:
            rows = self.limits.get("first_rows")
            answer, expected = answer[:, :rows], expected[:, :rows]
        limit = self.limits["max_error"] * (np.abs(expected).max() if is_float else 1)
        within = np.abs(answer.astype(np.float64) - expected) <= limit
        return bool(within.mean() >= self.limits.get("min_match", 1))
