"""The models to time, with their inputs and their own framework's answers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SUITE = (
    "tflite/mobilenet_v2_224_int8",
    "tflite/mobilenet_v2_224_uint8",
    "tflite/ssd_mobilenet_v1_uint8",
    "tflite/deeplabv3_257_float",
    "tflite/face_detection_short_range",
    "tflite/face_landmark",
    "tflite/hand_landmark_lite",
    "tflite/selfie_segmentation",
    "tflite/resnet8_float",
    "tflite/resnet8_int8",
    "tflite/vww_mobilenet_int8",
    "tflite/kws_dscnn_int8",
    "tflite/dtln_stage1_float",
)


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

    def accepts(self, answers: dict[str, Array]) -> bool:
        return all(self._agrees(answers[name], expected) for name, expected in self.outputs.items())

    def _agrees(self, answer: Array, expected: Array) -> bool:
        if answer.shape != expected.shape:
            return False
        is_float = expected.dtype.kind == "f"
        if self.limits.get("same_argmax") and not is_float:
            return bool(answer.argmax() == expected.argmax())
        if expected.ndim > 1:
            rows = self.limits.get("first_rows")
            answer, expected = answer[:, :rows], expected[:, :rows]
        limit = self.limits["max_error"] * (np.abs(expected).max() if is_float else 1)
        within = np.abs(answer.astype(np.float64) - expected) <= limit
        return bool(within.mean() >= self.limits.get("min_match", 1))
