"""Runs models in LiteRT's interpreter with Thimble's delegate, which is the one that was built with THIMBLE."""

import os
from pathlib import Path

_COMMAND = os.environ.get("THIMBLE") or Path(__file__).parents[3] / "build/release/bin/thimble"
BUILD = Path(_COMMAND).parent.parent
LIBRARY = BUILD / "lib/libthimble_delegate.so"
WHOLE = {"disable-tflite-runtime-fallback": True}

stands_for_command = False


def load(options=None):
    from ai_edge_litert.interpreter import load_delegate  # noqa: PLC0415 (PyTorch's tests run without LiteRT)

    return load_delegate(str(LIBRARY), options)


def interpreter(file, options=None, delegate=None, **settings):
    """With its tensors allocated."""
    from ai_edge_litert.interpreter import Interpreter  # noqa: PLC0415

    made = Interpreter(model_content=file, experimental_delegates=[delegate or load(options)], **settings)
    made.allocate_tensors()
    return made


def invoke(made, feeds):
    """Resizes the inputs that need it, and gives the outputs."""
    ports = list(zip(made.get_input_details(), feeds, strict=True))
    if resized := [(port, array) for port, array in ports if tuple(port["shape"]) != array.shape]:
        for port, array in resized:
            made.resize_tensor_input(port["index"], array.shape)
        made.allocate_tensors()
    for port, array in ports:
        made.set_tensor(port["index"], array)
    made.invoke()
    return [made.get_tensor(port["index"]) for port in made.get_output_details()]


def is_for_thimble_alone(file):
    """Whether it has none of what docs/delegate.md says is left to TFLite."""
    from ai_edge_litert import schema_py_generated as schema  # noqa: PLC0415

    model, types = schema.ModelT.InitFromPackedBuf(file), schema.TensorType

    def is_stored(tensor):
        return model.buffers[tensor.buffer].data is not None

    reaches_callees = len(model.subgraphs) == 1 or any(map(is_stored, model.subgraphs[0].tensors))
    return reaches_callees and not any(
        tensor.type in (types.RESOURCE, types.VARIANT)
        or (tensor.type in (types.INT4, types.UINT4, types.INT2) and not is_stored(tensor))
        for graph in model.subgraphs
        for tensor in graph.tensors
    )


def run(file, feeds):
    """Fails if TFLite is left a node that it should not be."""
    return invoke(interpreter(file, WHOLE if is_for_thimble_alone(file) else None), feeds)
