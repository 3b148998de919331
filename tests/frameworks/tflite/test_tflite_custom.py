"""Detection, and the custom operators of LiteRT and MediaPipe."""

from itertools import product

import numpy as np
import pytest
import tensorflow as tf
from flatbuffers import flexbuffers
from support.arrays import floats, ints
from tflite_nets import FLOAT, INT8, INT32, UINT8, Encoding, Net, check_against, i32

MEDIAPIPE_SAME, MEDIAPIPE_VALID = 1, 2


@pytest.mark.parametrize("encoding", [FLOAT, UINT8], ids=["float", "uint8"])
def test_detection_post_process(encoding):
    net = Net()
    anchors = floats(60, 4, low=0.2, high=0.6)
    if encoding == UINT8:
        anchors = net.constant(np.uint8(anchors * 200), Encoding(np.uint8, 1 / 200))
    for (regular, per_box), (classes, columns) in product(((False, 1), (False, 2), (True, 1)), ((3, 4), (21, 21))):
        # A box's classes score differently, since LiteRT leaves their order open otherwise.
        ranks = np.argsort(floats(1, 60, columns)) * 12 + ints(1, 60, columns, low=0, high=12)
        stored = np.uint8(ranks) if encoding == UINT8 else np.float32(ranks / 256)
        scores = net.input(stored, Encoding(np.uint8, 1 / 256) if encoding == UINT8 else None)
        settings = {
            "max_detections": 8,
            "max_classes_per_detection": per_box,
            "detections_per_class": 3,
            "use_regular_nms": regular,
            "nms_score_threshold": 0.1,
            "nms_iou_threshold": 0.3,
            "num_classes": classes,
        } | {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
        operands = [net.random(encoding, 1, 60, 6), scores, anchors]
        net.op("TFLite_Detection_PostProcess", operands, settings, [FLOAT] * 4)
    net.check(reference=False)


def test_non_max_suppression():
    net = Net()
    boxes, scores = net.input(floats(30, 4, low=0, high=1)), net.input(floats(30, low=0, high=1))
    for limit in (np.int32(4), np.int32(40), net.input(np.array(20, np.int32))):
        operands = [boxes, scores, limit, np.float32(0.3), np.float32(0.2)]
        net.op("NON_MAX_SUPPRESSION_V4", operands, to=[INT32, INT32])
        for sigma in (0, 0.4):
            net.op("NON_MAX_SUPPRESSION_V5", [*operands, np.float32(sigma)], to=[INT32, FLOAT, INT32])
    net.check()


def test_audio_front_end():
    net = Net()
    sound = net.random(FLOAT, 900, 2)
    for squared in (False, True):
        power = net.op("AudioSpectrogram", [sound], {"window_size": 200, "stride": 90, "magnitude_squared": squared})
    limits = {"upper_frequency_limit": 4000, "lower_frequency_limit": 20}
    net.op("Mfcc", [power, i32(16000)], limits | {"filterbank_channel_count": 20, "dct_coefficient_count": 10})
    net.check(reference=False)


def test_quantization_tools():
    net = Net()
    for size in (8, 256):
        settings = {"hadamard_size": size, "random_binary_vector": [1] * size}
        net.op("aeq.hadamard_rotation", [net.random(FLOAT, 2, 3, 512)], settings, shape=(2, 3, 512))
    operands = [net.random(INT8, 9), net.random(FLOAT, 9)]
    net.op("NumericVerify", operands, {"tolerance": 5.0, "log_if_failed": False}, FLOAT)
    net.check(reference=False)


# LiteRT's interpreter has no kernels for MediaPipe's operators, so TensorFlow and arithmetic give these answers.


def test_transpose_convolution_with_bias():
    net = Net()
    x, weights, bias = floats(1, 4, 6, 3), floats(2, 3, 3, 3), floats(2)
    operands, expected = [net.input(x), weights, bias], []
    for code, padding, size in ((MEDIAPIPE_SAME, "SAME", (8, 12)), (MEDIAPIPE_VALID, "VALID", (9, 13))):
        net.op("Convolution2DTransposeBias", operands, i32(code, 2, 2).tobytes())
        expected.append(tf.nn.conv2d_transpose(x, weights.transpose(1, 2, 0, 3), (1, *size, 2), 2, padding) + bias)
    check_against(net.file(), net.feeds, expected)


def test_pooling_and_unpooling():
    net = Net()
    x = floats(2, 4, 6, 3)
    settings = i32(MEDIAPIPE_SAME, 3, 2, 3, 2, 0).tobytes()
    greatest, taps = net.op("MaxPoolingWithArgmax2D", [net.input(x)], settings, [FLOAT, FLOAT])
    net.op("MaxUnpooling2D", [greatest, taps], settings)
    windows = x.reshape(2, 2, 2, 2, 3, 3).transpose(0, 1, 3, 5, 2, 4).reshape(2, 2, 2, 3, 6)
    spread = windows.max(-1).repeat(2, axis=1).repeat(3, axis=2)
    check_against(net.file(), [x], [windows.max(-1), np.float32(windows.argmax(-1)), x * (x == spread)])


def sampled(image, x, y):
    """Each pixel counts in proportion to its nearness on both axes."""
    down, across = (
        np.maximum(0, 1 - abs(at[..., None] - np.arange(size))) for at, size in zip((y, x), image.shape, strict=False)
    )
    return np.float32(np.einsum("...h,...w,hwc->...c", down, across, image))


def test_resampler():
    net = Net()
    images, warp = floats(2, 4, 5, 3), floats(2, 4, 5, 2, low=-2, high=6)
    net.op("Resampler", [net.input(images), net.input(warp)])
    expected = [sampled(image, at[..., 0], at[..., 1]) for image, at in zip(images, warp, strict=True)]
    check_against(net.file(), net.feeds, [np.stack(expected)])


def test_cropping_around_landmarks():
    net = Net()
    landmarks, image, subset = floats(1, 6, 3, low=0, high=9), floats(1, 10, 9, 2), [0, 2, 3, 5]
    size = {"output_height": 5, "output_width": 4}
    settings = flexbuffers.Builder()
    with settings.Map():
        settings.TypedVectorFromElements("subset_idxs", subset)
        turning = {"left_rotation_idx": 1, "right_rotation_idx": 4, "target_rotation_radians": 0.3}
        for key, value in (turning | size | {"scale_x": 1.5, "scale_y": 1.25}).items():
            settings.Add(key, value)
    points = net.input(landmarks)
    matrix = net.op("Landmarks2TransformMatrix", [points], bytes(settings.Finish()))
    net.op("TransformLandmarks", [points, matrix])
    net.op("TransformTensorBilinear", [net.input(image), matrix], size)

    places = landmarks[0, :, 0] + 1j * landmarks[0, :, 1].astype(np.float64)
    turn = np.exp(1j * (0.3 - np.angle(places[4] - places[1])))
    turned = places[subset] * turn
    centre = (turned.real.min() + turned.real.max() + 1j * (turned.imag.min() + turned.imag.max())) / 2

    def moved(x, y):
        return (
            centre + (x / 4 - 0.5) * 1.5 * np.ptp(turned.real) + 1j * (y / 5 - 0.5) * 1.25 * np.ptp(turned.imag)
        ) / turn

    top = np.array([moved(1, 0) - moved(0, 0), moved(0, 1) - moved(0, 0), 0, moved(0, 0)])
    new_places = moved(places.real, places.imag)
    at = moved(np.arange(4) + 0.5, np.arange(5)[:, None] + 0.5) - (0.5 + 0.5j)
    is_inside = (at.real >= 0) & (at.real <= 8) & (at.imag >= 0) & (at.imag <= 9)
    assert 0 < is_inside.sum() < is_inside.size
    expected = [
        [top.real, top.imag, *np.eye(4)[2:]],
        np.stack([new_places.real, new_places.imag, landmarks[0, :, 2]], -1),
        sampled(image[0], at.real, at.imag) * is_inside[..., None],
    ]
    check_against(net.file(), net.feeds, [np.float32([array]) for array in expected])
