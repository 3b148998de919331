"""Compares Thimble with PyTorch on lists of expressions, each list saved as one module."""

import io
import re
import warnings

import numpy as np
import torch
import torchvision
from support import arrays, coverage
from support.command import MODES, CommandError, run, thimble_json
from support.compare import TOLERANCE, mismatch
from torch.jit._trace import trace

# As exported; decomposed to Core ATen; exported with every dimension open; and traced to TorchScript.
WAYS = ("exported", "core", "dynamic", "traced")
NAMES = {"torch": torch, "F": torch.nn.functional, "aten": torch.ops.aten, "vision": torchvision.ops}
NAMES |= {"inf": float("inf"), "nan": float("nan")}


def floats(*shape, **options):
    return torch.from_numpy(arrays.floats(*shape, **options))


def usual_operands():
    shape = (2, 3, 4)
    return {
        "x": floats(*shape),
        "y": floats(*shape),
        "p": floats(*shape, low=0.1, high=3),  # positive
        "u": floats(*shape, low=0.05, high=0.95),  # below 1 too
        "m": floats(3, 4),
        "v": floats(4),
        "s": floats(),
        "d": floats(*shape, dtype=np.float64),
        "h": floats(*shape, dtype=np.float16),
        "z": torch.from_numpy(arrays.complexes(*shape)),
        "i": torch.from_numpy(arrays.ints(*shape, dtype=np.int64)),
        "j": torch.from_numpy(arrays.ints(3, 4, low=1, high=5) * np.int32([1, -1, 1, -1])),  # never 0
        "k": torch.from_numpy(arrays.ints(3, 4, low=0, high=256, dtype=np.uint8)),
        "b": torch.from_numpy(arrays.bools(*shape)),
        "c": torch.from_numpy(arrays.bools(3, 4)),
        "e": torch.zeros(0, 4),
        "odd": torch.tensor([[0, -0.0, 1.5, float("nan")], [float("inf"), -float("inf"), -2.5, 0.5]]),
    }


def leaves(result):
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [leaf for part in result for leaf in leaves(part)]
    return [] if result is None else [result]


def as_numpy(result):
    return (
        result.detach().resolve_conj().resolve_neg().numpy() if isinstance(result, torch.Tensor) else np.asarray(result)
    )


def export(module, inputs, way="exported", **options):
    """The bytes of a .pt2 file, or of a TorchScript one."""
    file = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        if way == "traced":
            file.write(trace(module, inputs, check_trace=False).save_to_buffer())
        elif way == "scripted":
            file.write(module.save_to_buffer())
        else:
            if way == "dynamic":
                options["dynamic_shapes"] = [[torch.export.Dim.AUTO] * tensor.dim() or None for tensor in inputs]
            program = torch.export.export(module, inputs, **options)
            torch.export.save(program.run_decompositions() if way == "core" else program, file)
    return file.getvalue()


def record_operators(path):
    """Counts an in-place or copying form for the operator that it follows from, too."""
    for spelled in thimble_json("inspect", path)["operators"]:
        name = spelled.removeprefix("aten::")
        coverage.record("pytorch", [name, name.removesuffix("_"), name.removesuffix("_copy")])


class Checker:
    """Call it with expressions, one to a line, and any operands beside the usual ones.

    An operand whose name starts with a capital is a constant of the module, and the rest are its inputs. A line may end
    in "# not WAY...", for the ways in which PyTorch cannot save it.
    """

    def __init__(self, way, folder):
        self.way, self.path = way, folder / "model"

    def __call__(self, text, tolerance=TOLERANCE, **operands):
        lines = [line.strip().partition("  # not ") for line in text.strip().splitlines()]
        expressions = [expression for expression, _, ways in lines if self.way not in ways.split()]
        operands = usual_operands() | operands
        faults = self.faults(expressions, operands, tolerance) if expressions else []
        assert not faults, "\n".join(faults)

    def faults(self, expressions, operands, tolerance):
        try:
            return self.compare(expressions, operands, tolerance)
        except Exception as error:
            if len(expressions) == 1:
                source = "Thimble" if isinstance(error, CommandError | AssertionError) else "PyTorch"
                return [f"{expressions[0]}: {source} fails: {str(error).strip()[:400]}"]
            half = len(expressions) // 2
            parts = (expressions[:half], expressions[half:])
            return [fault for part in parts for fault in self.faults(part, operands, tolerance)] or [repr(error)]

    def compare(self, expressions, operands, tolerance):
        words = set(re.findall(r"\w+", " ".join(expressions)))
        inputs = {name: value for name, value in operands.items() if name in words and name[0].islower()}
        names = NAMES | {name: value for name, value in operands.items() if name[0].isupper()}
        with torch.no_grad():
            wanted = [(line, leaf) for line in expressions for leaf in leaves(eval(line, names | inputs))]
        self.path.write_bytes(export(self.module(expressions, inputs, names), tuple(inputs.values()), self.way))
        record_operators(self.path)

        faults = []
        # Scripted source does not say what its inputs are, so only a run that is given them can tell.
        for mode in MODES[:1] if self.way == "scripted" else MODES:
            results = run(self.path, {name: as_numpy(value) for name, value in inputs.items()}, mode=mode)
            assert len(results) == len(wanted), f"{len(results)} outputs, expected {len(wanted)}"
            for got, (line, leaf) in zip(results, wanted, strict=True):
                want = as_numpy(leaf)
                if fault := mismatch(got, want, max(tolerance, 2**-9) if want.dtype == np.float16 else tolerance):
                    faults.append(f"{line}: {fault}")
        return list(dict.fromkeys(faults))

    def module(self, expressions, inputs, names):
        parameters, results = ", ".join(inputs), ", ".join(expressions)
        if self.way == "scripted":
            unit = torch._C.CompilationUnit()
            unit.define(f"def forward({parameters}):\n    return ({results},)\n", names.get)
            return unit.forward
        made = names | {"leaves": leaves}
        exec(f"def forward(self, {parameters}):\n    return tuple(leaves([{results}]))", made)
        layers = {name: value for name, value in names.items() if isinstance(value, torch.nn.Module)}
        module = type("Cases", (torch.nn.Module,), {"forward": made["forward"]})()
        module.layers = torch.nn.ModuleDict(layers)
        return module
