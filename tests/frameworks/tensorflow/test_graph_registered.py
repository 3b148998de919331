"""Custom operators that the user registers. TensorFlow lacks them, so nodes of its own are renamed in the file."""

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format
from support import custom
from support.arrays import floats
from support.command import CommandError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel


def test_attributes_in_a_graph(mode):
    graph = """
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "y" op: "Describe" input: "x" input: "x"
               attr { key: "zero" value { i: 0 } }
               attr { key: "on" value { b: true } }
               attr { key: "f" value { f: 0.5 } }
               attr { key: "s" value { s: "word" } }
               attr { key: "T" value { type: DT_FLOAT } }
               attr { key: "Ts" value { list { type: [DT_INT32, DT_BOOL] } } }
               attr { key: "ints" value { list { i: [1, 2] } } }
               attr { key: "reals" value { list { f: 1.5 } } }
               attr { key: "none" value { list { } } }
               attr { key: "shape" value { shape { dim { size: -1 } dim { size: 3 } } } }
               attr { key: "_private" value { i: 1 } } }
    """
    file = text_format.Parse(graph, tf.compat.v1.GraphDef()).SerializeToString()
    assert custom.described(custom.run(file, [floats(4)], mode)[0]) == {"input0": "4", "input1": "4"} | {
        "zero": "0",
        "on": "1",
        "f": "0.50",
        "s": "'word'",
        "T": "'float32'",
        "Ts": "['int32','bool']",
        "ints": "[1,2]",
        "reals": "[1.50]",
        "none": "[]",
        "shape": "[-1,3]",
    }


def save_with_unique_as(op, folder):
    @tf.function(input_signature=[tf.TensorSpec([None])])
    def serve(x):
        values, places = tf.unique(-x, tf.int64)
        return {"a": values + 1, "b": places * 2}

    tf.saved_model.save(tf.Module(), str(folder), serve)
    model = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    for function in model.meta_graphs[0].graph_def.library.function:
        for node in function.node_def:
            node.op = op if node.op == "Unique" else node.op
            node.input[:] = [
                name.replace(":y:", ":values:").replace(":idx:", ":places:") if name.startswith("Unique:") else name
                for name in node.input
            ]
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())


def test_a_function_finds_outputs_by_their_names(mode, tmp_path):
    save_with_unique_as("Positives", tmp_path)
    assert [output.tolist() for output in custom.run(tmp_path, [np.float32([1, -2, -3])], mode)] == [[3, 4], [2, 4]]


def test_outputs_that_are_not_listed_are_refused(tmp_path):
    save_with_unique_as("Affine", tmp_path)
    with pytest.raises(CommandError, match="has 2 outputs, but the custom operator lists 1"):
        custom.run(tmp_path, [floats(3)])
