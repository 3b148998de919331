"""The models of the benchmark, and where each comes from."""

import importlib
import shutil
import sys
from pathlib import Path

from bench.cases import Case
from bench.forks import Forks

# By the folder that holds them.
TRAINED = {
    "tflite": (
        "mobilenet_v2_224_int8",
        "mobilenet_v2_224_uint8",
        "ssd_mobilenet_v1_uint8",
        "deeplabv3_257_float",
        "face_detection_short_range",
        "face_landmark",
        "hand_landmark_lite",
        "selfie_segmentation",
        "resnet8_float",
        "resnet8_int8",
        "vww_mobilenet_int8",
        "kws_dscnn_int8",
        "dtln_stage1_float",
    ),
    "onnx": ("silero_vad", "ppocr_v3_det", "ultraface_rfb_320"),
}
# By the module that makes them.
GENERATED = {
    "bench.generated.from_torch": (
        "mobilenet_v2_float",
        "mobilenet_v3_small_float",
        "efficientnet_b0_float",
        "resnet18_float",
        "resnet50_float",
        "minilm_16",
        "minilm_128",
    ),
    "bench.generated.from_keras": (
        "mobilenet_v1_float",
        "mobilenet_v1_int8",
        "mobilenet_v2_int8",
        "mobilenet_v3_small_int8",
        "efficientnet_b0_int8",
        "resnet18_int8",
        "resnet50_int8",
    ),
}
SUITE = {name: origin for origin, names in (TRAINED | GENERATED).items() for name in names}


def _generate(module: str, folder: Path) -> None:
    importlib.import_module(module).generate(folder).write()


def load(name: str, trained: Path, cache: Path, forks: Forks) -> Case:
    origin = SUITE[name]
    if origin in TRAINED:
        return Case.read(trained / origin / name)
    folder = cache / "models" / name
    if not (folder / "case.json").exists():
        print(f"Generating {name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        forks.call([origin], _generate, origin, folder)
    return Case.read(folder)
