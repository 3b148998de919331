"""Opening models, options, errors and closing."""

import gc
import logging
import mmap
import os
import pickle
import shutil
from importlib.metadata import version

import numpy as np
import pytest
import thimble
from thimble import Code, Model, Session, TensorInfo


def test_the_distribution_has_the_runtimes_version():
    assert version("thimble-nn") == thimble.__version__


def test_ports_are_described(models):
    model = Model(models / "dequantize.thimble")
    assert model.inputs == (TensorInfo("x", np.dtype("int8"), (None, 2), 0.5, 3),)
    assert [(info.name, info.dtype) for info in model.outputs] == [("y", np.float32)]
    assert (model.input_index("入力"), model.output_index("出力")) == (0, 0)
    assert Session(model).run([[3, 7]])[0].tolist() == [[0, 2]]


def test_external_weights_load_from_a_folder_that_is_not_ascii(models):
    model = Model(str(models / "external.onnx"))
    assert model.inputs[0].shape is None
    assert Session(model).run([1, 2])[0].tolist() == [11, 22]


def test_a_plugin_loads_from_a_folder_that_is_not_ascii(models):
    session = Session(Model(models / "digits.tflite"), backends="Sample,cpu", backend_path=os.environ["PLUGINS"])
    picture = np.zeros((1, 32, 32, 1), np.float32)
    picture[0, 6:26, 15:18] = 1
    assert session.run(picture)[0].argmax() == 1


def test_a_gpu_keeps_its_programs_in_a_folder_that_is_not_ascii(start, tmp_path):
    session = start("add_one", backends="opencl", cache_dir=tmp_path / "模型 é")
    assert session.run([1, 2])[0].tolist() == [2, 3]
    session.close()
    assert list((tmp_path / "模型 é").iterdir())


def test_a_path_need_not_be_utf8(models, tmp_path, refused):
    path = tmp_path / os.fsdecode(b"caf\xe9.thimble")
    with refused(r"caf.*\.thimble", Code.IO_ERROR):
        Model(path)
    shutil.copy(models / "add_one.thimble", path)
    assert Model(path).inputs[0].name == "x"


def test_outputs_can_be_chosen(models):
    model = Model(models / "types.thimble", outputs=["bool_twice", "int8_twice"])
    assert [info.name for info in model.outputs] == ["bool_twice", "int8_twice"]
    assert len(Model(models / "types.thimble", outputs="bool_twice").outputs) == 1


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_a_model_from_memory_outlasts_the_callers_object(models, kind):
    contents = kind((models / "add_one.thimble").read_bytes())
    session = Session(Model(contents))
    if kind is bytearray:
        contents[:] = bytes(len(contents))
    del contents
    gc.collect()
    assert session.run([1])[0].tolist() == [2]


def test_a_mapping_cannot_be_closed_under_a_session(models):
    with open(models / "add_one.thimble", "rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with Session(Model(mapping)), pytest.raises(BufferError):
        mapping.close()
    mapping.close()


def test_errors_carry_the_runtimes_message_and_code(models, refused):
    with refused("模型 é/absent", Code.IO_ERROR) as caught:
        Model(models / "absent")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.code) == (str(caught.value), Code.IO_ERROR)
    with refused(".", Code.INVALID_MODEL):
        Model(b"no model at all")
    with refused("NUL"):
        Model(f"{models / 'add_one.thimble'}\0.txt")
    with refused("name none"):
        Model(models / "add_one.thimble", signature="other")


def test_session_options_reach_the_runtime(start, refused):
    assert start("add_one", backends=["reference", "cpu"], threads=2, fp16=True).run([1])[0].tolist() == [2]
    for option, message in [
        ({"backends": "abacus"}, 'no backend "abacus"'),
        ({"max_isa": "z80"}, "z80"),
        ({"threads": -1}, "threads cannot be -1"),
        ({"memory_limit": 2**64}, "memory_limit cannot be"),
    ]:
        with refused(message):
            start("add_one", **option)
    with refused("limit", Code.OUT_OF_MEMORY):
        start("add_one", memory_limit=1 << 20).run(np.zeros(1 << 20, np.float32))


def test_messages_go_to_the_logger(start, caplog):
    start("add_one")
    assert not caplog.messages
    with caplog.at_level(logging.INFO, "thimble"):
        start("add_one", threads=2)
    assert any("threads 2" in message for message in caplog.messages)


def test_use_after_close_is_an_error(models, refused):
    with Model(models / "add_one.thimble") as model:
        session = Session(model)
    with session:
        (y,) = session.run(入力=[1])
    for call in (lambda: session.run([1]), session.reset, lambda: Session(model), lambda: model.input_index("x")):
        with refused("is closed"):
            call()
    session.cancel()
    session.close()
    assert y.tolist() == [2]
