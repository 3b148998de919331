"""Builds, freezes and runs graphs with the real TensorFlow."""

import inspect
from dataclasses import dataclass
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import convert_to_constants, meta_graph, op_def_library, op_def_registry

from support import coverage
from support.command import MODES, CommandError, as_array, run
from support.compare import TOLERANCE, mismatch

tf1 = tf.compat.v1


def session(graph=None):
    """One that runs the graph as it is written."""
    config = tf1.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    config.graph_options.place_pruned_graph = True
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf1.OptimizerOptions.L0
    return tf1.Session(graph=graph, config=config)


def run_graph(graph_def, inputs, outputs):
    """TensorFlow's answers. `inputs` maps tensor names to arrays."""
    with tf.Graph().as_default() as graph, session(graph) as running:
        tf.import_graph_def(graph_def, name="")
        return running.run(list(outputs), inputs)


def freeze(function, *specs, lower_control_flow=True):
    """A Python function or Keras model as (GraphDef, input names, output names)."""
    concrete = tf.function(function, autograph=False).get_concrete_function(*specs)
    frozen = convert_to_constants.convert_variables_to_constants_v2(concrete, lower_control_flow=lower_control_flow)
    return frozen.graph.as_graph_def(), [x.name for x in frozen.inputs], [y.name for y in frozen.outputs]


def raw_op(op_type, inputs, **attrs):
    """The outputs of an operator by its name, even one with no Python function. A list input is one argument."""
    definition = op_def_registry.get(op_type)
    arguments = dict(zip((argument.name for argument in definition.input_arg), inputs, strict=True))
    inferred = {name for argument in definition.input_arg for name in (argument.type_attr, argument.number_attr)}
    defaults = {a.name: None for a in definition.attr if a.HasField("default_value") and a.name not in inferred}
    return op_def_library.apply_op(op_type, name=op_type.lstrip("_"), **arguments, **defaults | attrs)


def _needed_nodes(graph_def, outputs):
    nodes = {node.name: node for node in graph_def.node}
    needed, waiting = {}, list(outputs)
    while waiting:
        name = waiting.pop().lstrip("^").split(":")[0]
        if name not in needed:
            needed[name] = nodes[name]
            waiting += nodes[name].input
    return needed


def record_operators(graph_def, outputs=None):
    """Counts as tested what the outputs need, or else every node, and all that is in the graph's functions."""
    nodes = list(graph_def.node if outputs is None else _needed_nodes(graph_def, outputs).values())
    nodes += [node for function in graph_def.library.function for node in function.node_def]
    coverage.record("tensorflow", (node.op for node in nodes))


@dataclass
class _Case:
    tensor: str
    answer: str
    label: str
    tolerance: float
    steps: int


class Cases:
    """Many small cases in one graph, since a Session and a command for each would be slow.

    Within the `cases` fixture, TensorFlow's functions add to that graph:

        cases.expect(tf.nn.relu(cases.feed(floats(2, 3))))
        cases.check()
    """

    def __init__(self):
        self.graph = tf.Graph()
        self._feeds = {}
        self._resizable = set()
        self._cases = []

    def feed(self, value, dtype=None, fixed=False):
        """A placeholder that holds this array. Unless `fixed`, it is also tried with its dimensions unknown."""
        array = as_array(value)
        if dtype is not None:
            array = array.astype(tf.as_dtype(dtype).as_numpy_dtype)
        placeholder = tf1.placeholder(tf.string if array.dtype.kind == "S" else array.dtype, array.shape, name="x")
        self._feeds[placeholder.name] = array
        if not fixed:
            self._resizable.add(placeholder.op.name)
        return placeholder

    def allow_retired(self):
        """Makes this a graph of the first version, so that it may use the operators that later ones dropped."""
        tf.import_graph_def(tf1.GraphDef(versions={"producer": 1}))

    def expect(self, tensors, tolerance=TOLERANCE, steps=0, same_as=None):
        """Thimble must give what TensorFlow gives for this tensor, or nest of them. See `mismatch`.

        For what TensorFlow cannot run on a CPU, `same_as` is another way to the answer.
        """
        caller = inspect.currentframe().f_back
        place = f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}"
        nests = (tensors, tensors if same_as is None else same_as)
        for tensor, answer in zip(*(tf.nest.flatten(nest, expand_composites=True) for nest in nests), strict=True):
            self._cases.append(_Case(tensor.name, answer.name, f"{place} {tensor.name}", tolerance, steps))

    def check(self, edit=None):
        """Runs the graph as it is, and then as the most that a file can leave open, in the other mode.

        `edit` may change the GraphDef that Thimble is given.
        """
        assert self._cases
        outputs = [case.tensor for case in self._cases]
        with session(self.graph) as running:
            wanted = running.run([case.answer for case in self._cases], self._feeds)
        graph_def = self.graph.as_graph_def()
        if edit:
            edit(graph_def)
        record_operators(graph_def, outputs)
        faults = self._faults(graph_def, MODES[0], self._cases, wanted)
        faults += [f"(open) {fault}" for fault in self._faults(self._opened(graph_def), MODES[1], self._cases, wanted)]
        assert not faults, "\n".join([f"{len(faults)} faults in {len(outputs)} cases", *faults])

    def results(self, tensors, mode=MODES[0]):
        """Thimble's answers alone, for what cannot be compared with TensorFlow's. Raises CommandError."""
        graph_def, outputs = self.graph.as_graph_def(), [tensor.name for tensor in tensors]
        record_operators(graph_def, outputs)
        return self._run(graph_def, outputs, mode)

    def _opened(self, graph_def):
        """With unknown dimensions, and without the attributes that have their default values."""
        holder = tf1.MetaGraphDef(graph_def=graph_def)
        meta_graph.strip_graph_default_valued_attrs(holder)
        for node in holder.graph_def.node:
            if node.name in self._resizable and "shape" in node.attr:
                for dim in node.attr["shape"].shape.dim:
                    dim.size = -1
        return holder.graph_def

    def _run(self, graph_def, outputs, mode):
        needed = _needed_nodes(graph_def, outputs)
        inputs = {name: array for name, array in self._feeds.items() if name.split(":")[0] in needed}
        return run(graph_def.SerializeToString(), inputs, outputs, mode)

    def _faults(self, graph_def, mode, cases, wanted):
        try:
            got = self._run(graph_def, [case.tensor for case in cases], mode)
        except CommandError as error:
            # Halves are tried, so that one failing case does not hide the others.
            halves = [slice(len(cases) // 2), slice(len(cases) // 2, None)] if len(cases) > 1 else []
            faults = [fault for half in halves for fault in self._faults(graph_def, mode, cases[half], wanted[half])]
            return faults or [f"{cases[0].label}: {error}"]
        results = zip(cases, got, wanted, strict=True)
        found = ((case, mismatch(one, other, case.tolerance, case.steps)) for case, one, other in results)
        return [f"{case.label}: {fault}" for case, fault in found if fault]
