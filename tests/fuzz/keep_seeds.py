"""A pytest plug-in that keeps the small models that the framework tests make, as seeds, in $THIMBLE_CORPUS/READER."""

import hashlib
import io
import json
import os
import sys
import zipfile
from pathlib import Path

# The fuzzer gets further with many small files than with a few large ones.
MOST_BYTES = 24_000


def keep(reader, content):
    if len(content) <= MOST_BYTES * (3 if reader == "savedmodel" else 1):
        folder = Path(os.environ["THIMBLE_CORPUS"], reader)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(f"m/{name}"), content)
    return file.getvalue()


def unzipped(content):
    """Without what no reader looks at."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not name.endswith((".debug_pkl", "serialization_id"))]
        return {name.partition("/")[2]: archive.read(name) for name in names if "sample_inputs" not in name}


def names_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {name for part in value for name in names_in(part)}
    return {value} if isinstance(value, str) else set()


def cut_to_output(program, index):
    """An exported program with one of its outputs, and only the nodes that this needs."""
    module = program["graph_module"]
    graph, signature = module["graph"], module["signature"]
    needed, nodes = names_in(graph["outputs"][index]), []
    for node in reversed(graph["nodes"]):
        if names_in(node["outputs"]) & needed:
            needed |= names_in(node["inputs"]) | names_in(node["outputs"])
            nodes.insert(0, node | {"metadata": {}})
    needed |= names_in(graph["inputs"])
    graph = graph | {
        "nodes": nodes,
        "outputs": [graph["outputs"][index]],
        "tensor_values": {name: value for name, value in graph["tensor_values"].items() if name in needed},
    }
    signature = signature | {"output_specs": [signature["output_specs"][index]]}
    return program | {"graph_module": module | {"graph": graph, "signature": signature}}


def keep_exported(entries):
    path = next(name for name in entries if name.startswith("models/"))
    program = json.loads(entries[path])
    parts = [cut_to_output(program, index) for index in range(len(program["graph_module"]["graph"]["outputs"]))]
    for part in [program, *parts]:
        keep("pt2", zipped(entries | {path: json.dumps(part, separators=(",", ":"))}))


def keep_file(path):
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file() and file.name != "fingerprint.pb"]
        return keep("savedmodel", zipped({file.relative_to(path): file.read_bytes() for file in files}))
    content = path.read_bytes()
    if content.startswith(b"PK"):
        entries = unzipped(content)
        return keep_exported(entries) if "archive_format" in entries else keep("torchscript", zipped(entries))
    marks = {"tflite": content[4:8] == b"TFL3", "tensorflow": content[:1] == b"\n", "onnx": content[:1] == b"\x08"}
    for reader in filter(marks.get, marks):
        keep(reader, content)


def keep_each_case(cases):
    """A graph of many cases, as one graph for each."""
    needed_nodes = sys.modules["support.tf_graphs"]._needed_nodes
    whole = cases.graph.as_graph_def()
    for case in cases._cases:
        nodes = needed_nodes(whole, [case.tensor])
        part = type(whole)(node=[node for node in whole.node if node.name in nodes], versions=whole.versions)
        if any(value.HasField("func") for node in part.node for value in node.attr.values()):
            part.library.CopyFrom(whole.library)
        keep("tensorflow", part.SerializeToString())


def pytest_collection_finish():
    command = sys.modules["support.command"]
    thimble = command.thimble

    def keeping(*words, **options):
        printed = thimble(*words, **options)
        if words[0] == "run":
            keep_file(Path(words[1]))
            for array in Path(words[-1]).glob("input_0.npy") if words[-2] == "--save" else ():
                keep("npy", array.read_bytes())
        return printed

    command.thimble = keeping
    if graphs := sys.modules.get("support.tf_graphs"):
        graphs.Cases.check = lambda cases, edit=None: keep_each_case(cases)
