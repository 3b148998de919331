"""Runs TFLite, TensorFlow, PyTorch and ONNX models on NumPy arrays."""

from thimble import _core
from thimble._errors import Code, Error
from thimble._model import Model
from thimble._session import Session
from thimble._tensors import TensorInfo

__all__ = ["Code", "Error", "Model", "Session", "TensorInfo"]
__version__ = _core.version()
