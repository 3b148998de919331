"""Layers against ONNX Runtime, in the forms that ONNX's own tests leave out: constant operands, and open shapes."""

import numpy as np
import pytest
from onnx_models import Constant, check, check_node, model_of, node, one_node, thimble_run
from support.arrays import floats, ints
from support.command import CommandError


def row(*values):
    return np.array([[values]], np.float32)


@pytest.mark.parametrize(
    ("grid", "want"),
    [("asymmetric", [0, 5, 10, 10]), ("half_pixel", [0, 2.5, 7.5, 10]), ("align_corners", [0, 10 / 3, 20 / 3, 10])],
)
def test_bilinear_conventions(grid, want):
    model, feeds = one_node(
        "Resize",
        row(0, 10)[None],
        None,
        None,
        Constant([1, 1, 1, 4]),
        mode="linear",
        coordinate_transformation_mode=grid,
    )
    check(model, feeds, [row(*want)[None]])
    check(model, feeds)


def test_an_average_never_counts_what_ceil_mode_hangs_over():
    check_node(
        "AveragePool",
        row(1, 2, 3, 4),
        kernel_shape=[3],
        strides=[2],
        pads=[1, 1],
        ceil_mode=1,
        count_include_pad=1,
        want=[row(1, 3, 2)],
    )


@pytest.mark.parametrize(("op", "want"), [("MaxPool", 2), ("AveragePool", 1.5)])
def test_no_window_lies_wholly_in_the_padding(op, want):
    check_node(op, row(1, 2), kernel_shape=[3], strides=[3], pads=[1, 1], ceil_mode=1, want=[row(want)])


def test_grouped_convolution_times_a_scalar():
    feeds = {"x": np.arange(1, 5, dtype=np.float32).reshape(1, 4, 1, 1)}
    nodes = [node("Conv", "x,w", "sums", group=2), node("Mul", "sums,two", "y")]
    model = model_of(nodes, feeds, "y", {"w": np.ones((4, 2, 1, 1), np.float32), "two": np.float32(2)})
    check(model, feeds, [np.float32([6, 6, 14, 14]).reshape(1, 4, 1, 1)])


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("groups", [1, 2])
def test_convolutions(axes, groups):
    x, bias = floats(2, 4, *[5, 6, 4][:axes]), Constant(floats(6))
    taps, strides, dilations = [2, 3, 2][:axes], [2, 1, 2][:axes], [1, 2, 1][:axes]
    pads = [1, 0, 1][:axes] + [0, 2, 1][:axes]
    weights = Constant(floats(6, 4 // groups, *taps))
    check_node("Conv", x, weights, bias, group=groups, strides=strides, dilations=dilations, pads=pads)
    check_node("Conv", x, weights, group=groups, strides=strides, auto_pad="SAME_LOWER")
    weights = Constant(floats(4, 6 // groups, *taps))
    extra = [1, 0, 1][:axes]
    check_node(
        "ConvTranspose",
        x,
        weights,
        bias,
        group=groups,
        strides=strides,
        dilations=dilations,
        pads=pads,
        output_padding=extra,
    )
    for way in ("SAME_UPPER", "SAME_LOWER"):
        check_node(
            "ConvTranspose",
            x,
            Constant(floats(4, 6 // groups, *[3] * axes)),
            group=groups,
            strides=strides,
            auto_pad=way,
        )


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("ceil_mode", [0, 1])
def test_pools(axes, ceil_mode):
    x = floats(2, 3, *[7, 6, 5][:axes])
    window = {
        "kernel_shape": [3, 2, 2][:axes],
        "strides": [2, 2, 2][:axes],
        "pads": [1, 0, 0][:axes] + [0, 1, 0][:axes],
        "ceil_mode": ceil_mode,
    }
    for order in (0, 1):
        check_node("MaxPool", x, outputs=2, storage_order=order, dilations=[1, 2, 1][:axes], **window)
    for counted in (0, 1):
        check_node("AveragePool", x, count_include_pad=counted, **window)
    check_node("LpPool", x, p=3, **window)


@pytest.mark.parametrize(
    "grid", ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners", "half_pixel_symmetric"]
)
@pytest.mark.parametrize("how", ["nearest", "linear", "cubic"])
def test_resize_by_constants(how, grid):
    x, options = floats(1, 2, 6, 5), {"mode": how, "coordinate_transformation_mode": grid}
    check_node("Resize", x, None, Constant([1, 1, 2, 0.7], np.float32), **options)
    check_node("Resize", x, None, None, Constant([1, 2, 14, 3]), **options)


@pytest.mark.parametrize("rounding", ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
def test_resize_picks_the_same_nearest_pixels(rounding):
    for grid in ("asymmetric", "half_pixel"):
        check_node(
            "Resize",
            floats(1, 1, 6, 2),
            None,
            None,
            Constant([1, 1, 14, 82]),
            nearest_mode=rounding,
            coordinate_transformation_mode=grid,
        )


def test_resize_of_one_and_three_axes():
    check_node("Resize", floats(2, 2, 5), None, Constant([1, 1, 2.5], np.float32), mode="linear")
    check_node("Resize", floats(1, 2, 3, 4, 2), None, Constant([1, 1, 2, 1.5, 2], np.float32), mode="linear")
    check_node("Resize", floats(1, 3, 4, 2), None, Constant([1, 2, 2, 1], np.float32), mode="linear")


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op", "gates", "options"),
    [
        ("RNN", 1, {}),
        ("RNN", 1, {"activations": ["Relu"], "clip": 0.8}),
        ("GRU", 3, {}),
        ("GRU", 3, {"linear_before_reset": 1}),
        ("LSTM", 4, {}),
        ("LSTM", 4, {"input_forget": 1}),
        ("LSTM", 4, {"clip": 0.7}),
        (
            "LSTM",
            4,
            {"activations": ["HardSigmoid", "Relu", "Tanh"], "activation_alpha": [0.3], "activation_beta": [0.4]},
        ),
    ],
)
def test_recurrent_layers(op, gates, options, direction):
    ways, hidden = 2 if direction == "bidirectional" else 1, 5
    stored = [
        Constant(floats(ways, *shape, low=-0.7, high=0.7))
        for shape in ((gates * hidden, 3), (gates * hidden, hidden), (2 * gates * hidden,))
    ]
    inputs = [floats(4, 2, 3), *stored, np.int32([4, 2]), floats(ways, 2, hidden)]
    if op == "LSTM":
        inputs += [floats(ways, 2, hidden), Constant(floats(ways, 3 * hidden))]
    options = {name: value * ways if isinstance(value, list) else value for name, value in options.items()}
    check(
        *one_node(
            op,
            *inputs,
            outputs=3 if op == "LSTM" else 2,
            is_open=True,
            hidden_size=hidden,
            direction=direction,
            **options,
        )
    )


def test_a_recurrent_state_of_the_wrong_size_is_an_error():
    inputs = [floats(4, 2, 3), Constant(floats(1, 5, 3)), Constant(floats(1, 5, 5)), None, None, floats(1, 3, 5)]
    with pytest.raises(CommandError, match="cannot be reshaped"):
        thimble_run(*one_node("RNN", *inputs, hidden_size=5, is_open=True))


def test_regions():
    x, images = floats(2, 3, 9, 8), np.int64([1, 0, 1])
    boxes = np.float32([[0, 0, 15, 17], [3.2, 1.7, 6.1, 12.4], [-4, 9, 30, 9.5]])
    for ratio in (0, 2):
        check_node(
            "RoiAlign", x, boxes, images, output_height=2, output_width=3, sampling_ratio=ratio, spatial_scale=0.5
        )
    check_node("RoiAlign", x, boxes, images, output_height=2, output_width=2, opset=10)
    check_node("RoiAlign", x, boxes[:0], images[:0], output_height=2, output_width=2)
    check_node(
        "MaxRoiPool", x, np.column_stack([images, boxes]).astype(np.float32), pooled_shape=[2, 3], spatial_scale=0.5
    )


def test_suppression_over_images_and_classes():
    corners = floats(2, 20, 2, low=0, high=3)
    boxes = np.concatenate([corners, corners + floats(2, 20, 2, low=1, high=3)], axis=-1)
    check_node("NonMaxSuppression", boxes, floats(2, 3, 20), Constant([4]), np.float32([0.3]), np.float32([0.5]))


@pytest.mark.parametrize(
    ("left", "right"), [((3,), (3,)), ((3,), (3, 2)), ((2, 4, 3), (3,)), ((2, 4, 3), (3, 5)), ((4, 3), (2, 3, 5))]
)
def test_products_with_constants(left, right):
    check_node("MatMul", floats(*left), Constant(floats(*right)))


def test_normalizations_with_constants():
    x = floats(2, 6, 3, 4)
    scale, bias = Constant(floats(6)), Constant(floats(6))
    check_node("InstanceNormalization", x, scale, bias)
    check_node("GroupNormalization", x, scale, bias, num_groups=3)
    check_node("BatchNormalization", x, scale, bias, Constant(floats(6)), Constant(floats(6, low=0.1)))
    check_node("LayerNormalization", x, Constant(floats(4)), Constant(floats(4)))
    check_node("SimplifiedLayerNormalization", x, Constant(floats(4)), axis=-1, epsilon=1e-6)
    check_node("LRN", x, size=3, alpha=0.5)


def test_half_precision_does_not_overflow():
    feeds = {"x": np.float16([[300, -300, 300, -300]])}
    nodes = [
        node("Mul", "x,x", "squares"),
        node("ReduceMean", "squares", "variance"),
        node("Sqrt", "variance", "deviation"),
        node("Div", "x,deviation", "y"),
    ]
    check(model_of(nodes, feeds, "y"), feeds, [np.float16([[1, -1, 1, -1]])])


def test_a_cast_to_half_precision_rounds():
    feeds = {"x": floats(5)}
    nodes = [node("Cast", "x", "half", to=10), node("Cast", "half", "y", to=1)]
    check(
        model_of(nodes, feeds, "half,y"),
        feeds,
        [feeds["x"].astype(np.float16), feeds["x"].astype(np.float16).astype(np.float32)],
        tolerance=0,
    )


def test_casts_of_strings():
    check_node("Cast", np.float32([0.1, -2.5, 1e20, 3, np.nan, -np.inf]), to=8)
    check_node("Cast", ints(4), to=8)
    check_node("Cast", np.array(["1e-3", "-INF", "NaN", "42"], object), to=1)


@pytest.mark.parametrize(("start", "end"), [(-1, -(2**63)), (-9, -9), (3, 2**63 - 1), (9, 1)])
def test_slices_that_go_backwards(start, end):
    check_node("Slice", floats(2, 5), *(Constant([bound]) for bound in (start, end, 1, -2)))


def test_an_empty_list_of_axes_at_run_time_means_all():
    for axes in ([], [1]):
        check(*one_node("ReduceSum", floats(2, 3), np.int64(axes), is_open=True))


def test_random_numbers_have_their_distributions():
    like = np.zeros((100, 100), np.float32)
    for op, inputs, options in (("RandomNormal", [], {"shape": like.shape}), ("RandomNormalLike", [like], {})):
        (drawn,) = thimble_run(*one_node(op, *inputs, mean=3.0, scale=2.0, **options))
        assert (drawn.shape, drawn.mean(), drawn.std()) == (
            like.shape,
            pytest.approx(3, abs=0.1),
            pytest.approx(2, abs=0.1),
        )
    for op, inputs, options in (("RandomUniform", [], {"shape": like.shape}), ("RandomUniformLike", [like], {})):
        (drawn,) = thimble_run(*one_node(op, *inputs, low=1.0, high=5.0, seed=7.0, **options))
        assert np.percentile(drawn, [0, 50, 100]) == pytest.approx([1, 3, 5], abs=0.1)
    (drawn,) = thimble_run(*one_node("Bernoulli", like + 0.2))
    assert (set(drawn.ravel()), drawn.mean()) == ({0, 1}, pytest.approx(0.2, abs=0.02))
    (drawn,) = thimble_run(*one_node("Multinomial", np.log(np.float32([[0.1, 0.6, 0.3]])), sample_size=10_000))
    assert np.bincount(drawn[0]) / 10_000 == pytest.approx([0.1, 0.6, 0.3], abs=0.02)
