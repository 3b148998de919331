"""Ports, stored tensors, external data and bad files."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_models import check, graph, model_of, node, thimble_run
from support.arrays import floats, of_type
from support.command import CommandError, run, thimble, thimble_json
from support.compare import assert_matches

X, W = np.float32([[1, -2, 3], [0.5, 4, -1]]), np.arange(12, dtype=np.float32).reshape(3, 4)


def small_model():
    return model_of([node("MatMul", "x,w", "product"), node("Relu", "product", "y")], {"x": X}, "y", {"w": W})


def test_any_tensor_is_an_input_or_an_output(mode):
    product, weights = floats(2, 4), floats(3, 4)
    assert_matches(thimble_run(small_model(), {"x": X}, ["y", "product", "w"], mode), [np.maximum(X @ W, 0), X @ W, W])
    assert_matches(thimble_run(small_model(), {"product": product}, mode=mode), [np.maximum(product, 0)])
    assert_matches(thimble_run(small_model(), {"w": weights, "x": X}, ["product"], mode), [X @ weights])


def test_wrong_names_and_shapes_are_errors():
    with pytest.raises(CommandError, match='no tensor named "z". The model\'s outputs are: y'):
        thimble_run(small_model(), {"x": X}, ["z"])
    with pytest.raises(CommandError, match="x"):
        thimble_run(small_model(), {"x": floats(5, 3)})


def test_an_initializer_listed_as_an_input_is_a_constant():
    model = small_model()
    model.graph.input.append(helper.make_tensor_value_info("w", TensorProto.FLOAT, W.shape))
    check(model, {"x": X})


def test_nodes_out_of_order_run_and_a_cycle_does_not():
    check(model_of([node("Relu", "t", "y"), node("Neg", "x", "t")], {"x": X}, "y"), {"x": X})
    with pytest.raises(CommandError, match="depends on itself"):
        thimble_run(model_of([node("Relu", "t", "y"), node("Add", "x,y", "t")], {"x": X}, "y"), {"x": X})


def test_one_error_names_every_unknown_operator():
    sides = {
        "then_branch": graph([node("Baz", "b", "c")], [], "c"),
        "else_branch": graph([node("Neg", "b", "d")], [], "d"),
    }
    nodes = [node("Neg", "x", "t"), node("Foo", "t", "a"), node("local.Bar", "a", "b"), node("If", "b", "y", **sides)]
    model = model_of(nodes, {"x": X}, "y")
    with pytest.raises(CommandError, match=r'3 operators are not supported: Baz \(node "c"\), Foo .*, local.Bar'):
        thimble_run(model, {"x": X})
    assert_matches(thimble_run(model, {"x": X}, ["t"]), [-X])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", "c8"])
def test_tensors_in_typed_fields(dtype):
    values = of_type(dtype, 2, 3)
    stored = helper.make_tensor("", helper.np_dtype_to_tensor_dtype(values.dtype), values.shape, values.ravel())
    assert not stored.raw_data
    check(model_of([node("Constant", "", "y", value=stored)], {}, "y"), {}, [values], tolerance=0)


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_initializers(indices):
    model = model_of([node("Add", "x,w", "y")], {"x": X}, "y")
    parts = numpy_helper.from_array(np.float32([7, 9]), "w"), numpy_helper.from_array(np.int64(indices))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(*parts, [2, 3]))
    check(model, {"x": X}, [X + np.float32([[0, 7, 0], [0, 0, 9]])])


def with_external_weights(path, **entries):
    model = small_model()
    weights = model.graph.initializer[0]
    weights.ClearField("raw_data")
    weights.data_location = TensorProto.EXTERNAL
    for key, value in entries.items():
        weights.external_data.add(key=key, value=str(value))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def assert_runs(path, **options):
    assert_matches(run(path, {"x": X}, **options), [np.maximum(X @ W, 0)])


def test_external_data_as_onnx_saves_it(tmp_path, mode):
    path = tmp_path / "模型 é" / "model.onnx"
    path.parent.mkdir()
    onnx.save(small_model(), path, save_as_external_data=True, location="重み.data", size_threshold=0)
    assert_runs(path, mode=mode)


def test_external_data_at_an_odd_offset_in_a_subfolder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/w").write_bytes(b"abc" + W.tobytes() + b"more")
    assert_runs(with_external_weights(tmp_path / "model.onnx", location="./data/w", offset=3, length=W.nbytes))


def test_a_download_cache_links_both_files_into_one_folder(tmp_path):
    with_external_weights(tmp_path / "blobs/1", location="w")
    (tmp_path / "blobs/2").write_bytes(W.tobytes())
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/model.onnx").symlink_to("../blobs/1")
    (tmp_path / "snapshot/w").symlink_to("../blobs/2")
    assert_runs(tmp_path / "snapshot/model.onnx")


@pytest.mark.parametrize("location", ["../model-other/w", "a/../../model-other/w", "ABSOLUTE", "link", "folder/w"])
def test_external_data_outside_the_folder_is_refused(tmp_path, location):
    outside = tmp_path / "model-other/w"
    outside.parent.mkdir()
    outside.write_bytes(W.tobytes())
    path = with_external_weights(tmp_path / "model/model.onnx", location=location.replace("ABSOLUTE", str(outside)))
    (path.parent / "link").symlink_to(outside)
    (path.parent / "folder").symlink_to(outside.parent)
    with pytest.raises(CommandError, match="outside the model's folder"):
        run(path, {"x": X})


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "other"}, '"other" is missing'),
        ({"location": ""}, "no valid name"),
        ({"offset": 4}, "cut short"),
        ({"offset": 2**63 - 1}, "cut short"),
        ({"offset": -4}, "not a number of bytes"),
        ({"length": 8}, "8 bytes instead of 48"),
    ],
)
def test_bad_external_data(tmp_path, entries, message):
    (tmp_path / "w").write_bytes(W.tobytes())
    with pytest.raises(CommandError, match=message):
        run(with_external_weights(tmp_path / "model.onnx", **{"location": "w"} | entries), {"x": X})


@pytest.mark.parametrize("dims", [[3, 5], [-3, -4], [2**40, 2**40], [1] * 20])
def test_weights_that_do_not_fit_their_shape(dims):
    model = small_model()
    model.graph.initializer[0].dims[:] = dims
    with pytest.raises(CommandError, match='tensor "w"'):
        thimble_run(model, {"x": X})


def test_a_file_cut_short_says_so(tmp_path):
    whole = small_model().SerializeToString()
    (tmp_path / "model.onnx").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(CommandError, match="cut short"):
        thimble("inspect", tmp_path / "model.onnx")


def test_inspect_describes_the_model(tmp_path):
    onnx.save(small_model(), tmp_path / "model.onnx")
    report = thimble_json("inspect", tmp_path / "model.onnx")
    assert (report["format"], report["operators"]) == ("ONNX", {"MatMul": 1, "Relu": 1})
