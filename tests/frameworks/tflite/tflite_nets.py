"""Builds .tflite files operator by operator, and compares Thimble's answers on any such file with LiteRT's."""

from dataclasses import dataclass

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers
from support import arrays, command, coverage, delegate
from support.compare import TOLERANCE, mismatch

SAME, VALID = 0, 1
NONE, RELU, RELU_N1_TO_1, RELU6, TANH = range(5)
BUILTIN_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


def type_code(dtype):
    """Of a numpy type, or of a name such as "INT4"."""
    if isinstance(dtype, str):
        return getattr(schema.TensorType, dtype)
    return getattr(schema.TensorType, "STRING" if np.dtype(dtype).kind == "S" else np.dtype(dtype).name.upper())


def options(kind, **fields):
    made = getattr(schema, f"{kind}OptionsT")()
    assert set(fields) <= set(vars(made))
    vars(made).update(fields)
    return made


def i32(*values):
    return np.array(values, np.int32)


@dataclass(frozen=True)
class Encoding:
    """A type, and perhaps its quantization."""

    dtype: object
    scale: object = None
    zero_point: int = 0
    axis: int = 0

    def random(self, *shape):
        """Quantized values fill their type's range."""
        if self.scale is None:
            return arrays.of_type(self.dtype, *shape)
        limits = np.iinfo(self.dtype)
        return arrays.ints(*shape, low=limits.min + (limits.min < 0), high=limits.max + 1, dtype=self.dtype)

    def times(self, factor):
        return self if self.scale is None else Encoding(self.dtype, self.scale * factor, self.zero_point)


FLOAT, INT32, INT64, BOOL, STRING = map(Encoding, (np.float32, np.int32, np.int64, np.bool_, np.bytes_))
INT8, UINT8, INT16 = Encoding(np.int8, 0.021, -5), Encoding(np.uint8, 0.023, 121), Encoding(np.int16, 1.1e-4)
QUANTIZED = (INT8, UINT8, INT16)
RESOURCE = Encoding("RESOURCE")


@dataclass(frozen=True)
class Tensor:
    index: int
    encoding: Encoding


def _stored_bytes(array):
    if array.dtype.kind != "S":
        return array.tobytes()
    strings = array.ravel().tolist()
    offsets = np.cumsum([4 * (len(strings) + 2), *map(len, strings)])
    return i32(len(strings), *offsets).tobytes() + b"".join(strings)


class Net:
    """One graph. Unless `outputs` is set, every operator's results are its outputs."""

    def __init__(self, model=None):
        self.model = model or schema.ModelT(version=3, buffers=[schema.BufferT()], operatorCodes=[], subgraphs=[])
        self.index = len(self.model.subgraphs)
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)
        self.feeds = []

    def subgraph(self):
        return Net(self.model)

    def outputs(self, *tensors):
        self.graph.outputs = [tensor.index for tensor in tensors]

    def stored(self, tensor):
        return self.graph.tensors[tensor.index]

    def tensor(self, encoding, shape=(), role="t"):
        made = schema.TensorT(name=f"{role}#{len(self.graph.tensors)}", shape=list(shape))
        made.type = type_code(encoding.dtype)
        if encoding.scale is not None:
            scales = np.atleast_1d(encoding.scale).tolist()
            made.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=[encoding.zero_point] * len(scales), quantizedDimension=encoding.axis
            )
        self.graph.tensors.append(made)
        return Tensor(len(self.graph.tensors) - 1, encoding)

    def parameter(self, encoding, *shape):
        made = self.tensor(encoding, shape, "input")
        self.stored(made).hasRank = True
        self.graph.inputs.append(made.index)
        return made

    def input(self, array, encoding=None):
        self.feeds.append(array)
        return self.parameter(encoding or Encoding(array.dtype), *array.shape)

    def random(self, encoding, *shape):
        return self.input(encoding.random(*shape), encoding)

    def constant(self, array, encoding=None, shape=None):
        array = np.asarray(array)
        made = self.tensor(encoding or Encoding(array.dtype), array.shape if shape is None else shape, "constant")
        self.stored(made).buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(_stored_bytes(array), np.uint8)))
        return made

    def weights(self, encoding, *shape):
        return self.constant(encoding.random(*shape), encoding)

    def state(self, encoding, *shape):
        made = self.tensor(encoding, shape, "state")
        self.stored(made).isVariable = True
        return made

    def op(self, name, inputs, settings=None, to=None, shape=(), intermediates=()):  # noqa: PLR0913
        """Arrays among the inputs become constants, and None an absent input.

        `to` is the result's encoding, or a list of them; by default the first input's. A custom operator's settings are
        bytes, or a dict.
        """
        operands = [x if x is None or isinstance(x, Tensor) else self.constant(x) for x in inputs]
        encodings = to if isinstance(to, list) else [to or operands[0].encoding]
        results = [self.tensor(encoding, shape, name) for encoding in encodings]
        node = schema.OperatorT(
            opcodeIndex=len(self.model.operatorCodes),
            inputs=[-1 if x is None else x.index for x in operands],
            outputs=[x.index for x in results],
            intermediates=[self.tensor(encoding, [0]).index for encoding in intermediates],
        )
        code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        custom_name = name if code == schema.BuiltinOperator.CUSTOM else None
        version = 2 if name == "BROADCAST_TO" else 1
        self.model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), custom_name, version, code))
        kind = type(settings).__name__.removesuffix("T")
        if isinstance(settings, dict | bytes):
            node.customOptions = list(settings if isinstance(settings, bytes) else flexbuffers.Dumps(settings))
        elif hasattr(schema.BuiltinOptions, kind):
            node.builtinOptionsType, node.builtinOptions = getattr(schema.BuiltinOptions, kind), settings
        elif settings:
            node.builtinOptions2Type, node.builtinOptions2 = getattr(schema.BuiltinOptions2, kind), settings
        self.graph.operators.append(node)
        self.graph.outputs += [x.index for x in results if x.encoding != RESOURCE]
        return results if isinstance(to, list) else results[0]

    def file(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def check(self, **limits):
        check(self.file(), self.feeds, **limits)


def operators_in(file):
    codes = schema.ModelT.InitFromPackedBuf(file).operatorCodes
    return {
        code.customCode.decode()
        if code.customCode
        else BUILTIN_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
        for code in codes
    }


def interpreter_for(file, feeds, reference=True):
    """With LiteRT's reference kernels; or with its optimized ones, which cover a few more operators and types."""
    kernels = OpResolverType.BUILTIN_REF if reference else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=file, experimental_op_resolver_type=kernels)
    for port, array in zip(interpreter.get_input_details(), feeds, strict=True):
        interpreter.resize_tensor_input(port["index"], array.shape)
    interpreter.allocate_tensors()
    for port, array in zip(interpreter.get_input_details(), feeds, strict=True):
        interpreter.set_tensor(port["index"], array)
    return interpreter


def thimble_answers(file, feeds):
    """The outputs, for each way of running the file: the command's modes or, with --through-delegate, that alone."""
    if delegate.stands_for_command:
        return {"delegate": delegate.run(file, feeds)}
    return {mode: command.run(file, feeds, mode=mode) for mode in command.MODES}


def check(file, feeds, tolerance=TOLERANCE, steps=1, reference=True):
    """`steps` is for quantized outputs; other integers must be equal."""
    interpreter = interpreter_for(file, feeds, reference)
    interpreter.invoke()
    ports = interpreter.get_output_details()
    for mode, answers in thimble_answers(file, feeds).items():
        faults = []
        for port, got in zip(ports, answers, strict=True):
            allowed = steps if port["quantization"][0] else 0
            if fault := mismatch(got, interpreter.get_tensor(port["index"]), tolerance, allowed):
                faults.append(f"{port['name']} ({got.dtype}): {fault}")
        assert not faults, "\n".join([str(mode), *faults])
    coverage.record("tflite", operators_in(file))


def check_against(file, feeds, expected, tolerance=TOLERANCE):
    """For what LiteRT's interpreter cannot run."""
    for answers in thimble_answers(file, feeds).values():
        for got, want in zip(answers, expected, strict=True):
            assert not (fault := mismatch(got, want, tolerance)), fault
    coverage.record("tflite", operators_in(file))
