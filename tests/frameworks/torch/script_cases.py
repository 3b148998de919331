"""Saves TorchScript, and compares Thimble with what PyTorch makes of the same file."""

import copy
import io
import warnings
import zipfile

import numpy as np
import torch
from support.command import MODES, run
from support.compare import TOLERANCE, assert_matches
from support.library import Session

# Recent versions of PyTorch have these only under their private names.
from torch.jit import _freeze, _script, _serialization, _trace


def quietly(function):
    def call(*arguments, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return function(*arguments, **options)

    return call


script, trace, freeze = quietly(_script.script), quietly(_trace.trace), quietly(_freeze.freeze)
load = quietly(_serialization.load)


def saved(model):
    """The file's bytes. A function or a module that is not TorchScript yet is scripted."""
    if isinstance(model, bytes):
        return model
    is_compiled = isinstance(model, torch.jit.ScriptModule | torch.jit.ScriptFunction)
    return quietly((model if is_compiled else script(model)).save_to_buffer)()


def rewritten(file, change):
    """A file in which each entry is what `change` makes of its name and bytes."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file)) as source, zipfile.ZipFile(result, "w") as copied:
        for name in source.namelist():
            copied.writestr(name, change(name, source.read(name)))
    return result.getvalue()


def flat(value):
    """The arrays that Thimble takes or gives for a value."""
    if isinstance(value, torch.Tensor):
        return [(value.int_repr() if value.is_quantized else value.detach()).numpy().copy()]
    if isinstance(value, dict):
        value = tuple(value.values())
    is_numbers = isinstance(value, list) and value and all(isinstance(item, int | float) for item in value)
    if isinstance(value, list | tuple) and not is_numbers:
        return [array for item in value for array in flat(item)]
    return [] if value is None else [np.array(value)]


def as_call(arguments):
    return arguments if isinstance(arguments, tuple) else (arguments,)


def answer(module, arguments, method=None):
    return flat(quietly(getattr(module, method or "forward"))(*copy.deepcopy(arguments)))


def check(model, *calls, names=None, method=None, tolerance=TOLERANCE, steps=0, modes=MODES):
    """Runs each call on a fresh model: once from the file, which sees the inputs, and once compiled, which does not."""
    file = saved(model)
    for arguments in map(as_call, calls):
        want, given = answer(load(io.BytesIO(file)), arguments, method), flat(arguments)
        for mode in modes:
            got = run(file, dict(zip(names, given, strict=True)) if names else given, mode=mode, signature=method)
            assert_matches(got, want, tolerance, steps)


def check_in_turn(model, path, *calls, inputs=(), tolerance=TOLERANCE):
    """Makes the calls on one session, and again after a reset."""
    path.write_bytes(saved(model))
    with Session(path, inputs) as session:
        for _ in range(2):
            module = load(path)
            for arguments in map(as_call, calls):
                assert_matches(session(*flat(arguments)), answer(module, arguments), tolerance)
            session.reset()
