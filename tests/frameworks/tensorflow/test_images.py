"""Resizing, warping, colours and boxes."""

import itertools

import numpy as np
import tensorflow as tf
from support.arrays import floats, ints
from support.command import run
from support.tf_graphs import raw_op

ops = tf.raw_ops


def test_resizes(cases):
    images = [cases.feed(floats(2, 5, 7, 3)), cases.feed(ints(1, 4, 6, 1, low=0, high=256, dtype=np.uint8))]
    for x, size in itertools.product(images, ([11, 9], [3, 2], [1, 1], cases.feed(np.int32([10, 14])))):
        for grid in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
            names = ("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic")
            cases.expect([raw_op(name, [x, size], **grid) for name in names])
        cases.expect([ops.ResizeArea(images=x, size=size, align_corners=align) for align in (False, True)])
    cases.check()


def test_filtered_resizes(cases):
    x = cases.feed(floats(2, 9, 7, 2))
    kernels = ("lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic")
    for kernel, antialias in itertools.product(kernels, (False, True)):
        attrs = {"kernel_type": kernel, "antialias": antialias}
        cases.expect(raw_op("ScaleAndTranslate", [x, [4, 16], [4 / 9, 16 / 7], [0.0, 0.0]], **attrs))
        cases.expect(raw_op("ScaleAndTranslate", [x, [8, 5], cases.feed(np.float32([1.3, 0.7])), [2.2, -0.9]], **attrs))
    cases.check()


def test_crop_and_resize(cases):
    boxes = cases.feed(np.float32([[0, 0, 1, 1], [0.1, 0.3, 0.8, 0.55], [0.9, 0.8, 0.2, 0.1], [-0.3, 0.4, 0.6, 1.3]]))
    which = cases.feed(np.int32([0, 1, 1, 0]))
    for x in (cases.feed(floats(2, 6, 8, 3)), cases.feed(ints(2, 6, 8, 1, low=0, dtype=np.uint8))):
        for method, size in itertools.product(("bilinear", "nearest"), ([4, 6], [1, 1])):
            cases.expect(tf.image.crop_and_resize(x, boxes, which, size, method, extrapolation_value=-7))
        cases.expect(tf.image.crop_and_resize(x, boxes[:0], which[:0], [2, 2]))
    cases.check()


def test_projective_transforms(cases):
    x = cases.feed(floats(2, 5, 6, 2))
    turned = np.float32([[0.83, -0.61, 1.27, 0.57, 0.79, -2.13, 0.01, 0.02], [3.07, 0, -9.1, 0, 2.93, -7.3, 0, 0]])
    for interpolation, mode in itertools.product(("NEAREST", "BILINEAR"), ("CONSTANT", "REFLECT", "WRAP", "NEAREST")):
        attrs = {"interpolation": interpolation, "fill_mode": mode}
        cases.expect(raw_op("ImageProjectiveTransformV2", [x, turned[:1], [5, 6]], **attrs))
        cases.expect(raw_op("ImageProjectiveTransformV3", [x, cases.feed(turned), [7, 8], 3.0], **attrs))
    whole = cases.feed(ints(2, 5, 6, 1, low=0, high=256, dtype=np.uint8))
    cases.expect(raw_op("ImageProjectiveTransformV3", [whole, turned, [5, 6], 9.0], interpolation="BILINEAR"), steps=1)
    cases.check()


def test_colors(cases):
    cases.allow_retired()
    pixels = floats(2, 4, 5, 3, low=0, high=1)
    pixels[0, 0] = [[0, 0, 0], [0.5, 0.5, 0.5], [1, 0, 0], [0, 1, 1], [1, 1, 0]]
    x = cases.feed(pixels)
    cases.expect([ops.RGBToHSV(images=x), ops.HSVToRGB(images=x), ops.RGBToHSV(images=tf.cast(x, tf.float64) * 255)])
    for delta in (-0.7, 0.0, 0.25):
        cases.expect([ops.AdjustHue(images=x, delta=delta), ops.AdjustHue(images=x * 9 - 3, delta=delta)])
    for factor in (0.0, 0.4, 3.0):
        cases.expect(
            [ops.AdjustSaturation(images=x, scale=factor), ops.AdjustContrastv2(images=x, contrast_factor=factor)]
        )
        cases.expect(ops.AdjustContrast(images=x, contrast_factor=factor, min_value=0.2, max_value=0.9))
    cases.check()


def random_boxes(*shape):
    corners = floats(*shape, 2, low=-0.1, high=0.6)
    return np.concatenate([corners, corners + floats(*shape, 2, low=0.2, high=0.6)], -1)


def test_suppression(cases):
    corners = random_boxes(30)
    corners[::5] = corners[::5, [2, 3, 0, 1]]
    boxes, scores = cases.feed(corners), cases.feed(floats(30, low=0, high=1))
    for limit in (0, 4, cases.feed(np.int32(40))):
        given = [boxes, scores, limit]
        cases.expect([raw_op("NonMaxSuppression", given, **attrs) for attrs in ({}, {"iou_threshold": 0.2})])
        cases.expect(raw_op("NonMaxSuppressionV2", [*given, 0.3]))
        cases.expect(raw_op("NonMaxSuppressionV3", [*given, 0.3, 0.5]))
        for padded in (False, True):
            cases.expect(raw_op("NonMaxSuppressionV4", [*given, 0.3, 0.2], pad_to_max_output_size=padded))
            for sigma in (0.0, 0.3):
                cases.expect(raw_op("NonMaxSuppressionV5", [*given, 0.4, 0.2, sigma], pad_to_max_output_size=padded))
        cases.expect(raw_op("NonMaxSuppressionWithOverlaps", [floats(30, 30, low=0, high=1), scores, limit, 0.8, 0.1]))
    cases.expect(tf.image.non_max_suppression(boxes[:0], scores[:0], 3))
    cases.check()


def test_suppression_by_class(cases):
    scores = cases.feed(floats(2, 12, 3, low=0, high=1))
    for sets, total, per_class, clipped in itertools.product((1, 3), (5, 50), (False, True), (False, True)):
        given = [cases.feed(random_boxes(2, 12, sets)), scores, 4, total, 0.3, 0.4]
        cases.expect(raw_op("CombinedNonMaxSuppression", given, pad_per_class=per_class, clip_boxes=clipped))
    cases.check()


def test_pixels_can_be_fed_past_a_decoder(cases):
    decoded = ops.DecodeJpeg(contents=tf.constant(b""), channels=3)
    total = tf.reduce_sum(tf.cast(decoded, tf.int32), [0, 1])
    model, pixels = cases.graph.as_graph_def().SerializeToString(), ints(4, 5, 3, low=0, high=256, dtype=np.uint8)
    assert run(model, {decoded.name: pixels}, [total.name])[0].tolist() == pixels.sum((0, 1)).tolist()
