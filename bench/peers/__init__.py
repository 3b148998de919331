"""The runtimes that Thimble is timed beside, each with its fastest settings at the model's own precision."""

from bench.engine import Engine
from bench.peers.executorch import ExecuTorch
from bench.peers.litert import LiteRt
from bench.peers.mnn import Mnn
from bench.peers.ncnn import Ncnn
from bench.peers.onnxruntime import OnnxRuntime
from bench.peers.openvino import OpenVino
from bench.peers.pytorch import PyTorch
from bench.peers.tensorflow import TensorFlow

PEERS: dict[str, type[Engine]] = {
    "litert": LiteRt,
    "onnxruntime": OnnxRuntime,
    "openvino": OpenVino,
    "ncnn": Ncnn,
    "mnn": Mnn,
    "executorch": ExecuTorch,
    "tensorflow": TensorFlow,
    "pytorch": PyTorch,
}
