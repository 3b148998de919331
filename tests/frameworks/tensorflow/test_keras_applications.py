"""The smallest model of each keras.applications family, as a frozen graph, a SavedModel and a .tflite."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats
from support.command import run
from support.compare import assert_matches
from support.tf_graphs import freeze

# The constructor's name, the least side that it takes, and its other arguments.
FAMILIES = {
    "convnext": ("ConvNeXtTiny", 32, {}),
    "densenet": ("DenseNet121", 32, {}),
    "efficientnet": ("EfficientNetB0", 32, {}),
    "efficientnet_v2": ("EfficientNetV2B0", 32, {}),
    "inception_resnet_v2": ("InceptionResNetV2", 75, {}),
    "inception_v3": ("InceptionV3", 75, {}),
    "mobilenet": ("MobileNet", 32, {"alpha": 0.25}),
    "mobilenet_v2": ("MobileNetV2", 32, {"alpha": 0.35}),
    "mobilenet_v3": ("MobileNetV3Small", 32, {"alpha": 0.75}),
    "nasnet": ("NASNetMobile", 32, {}),
    "resnet": ("ResNet50", 32, {}),
    "resnet_v2": ("ResNet50V2", 32, {}),
    "vgg16": ("VGG16", 32, {}),
    "vgg19": ("VGG19", 32, {}),
    "xception": ("Xception", 71, {}),
}
USUAL_FAMILIES = ("mobilenet", "mobilenet_v2", "mobilenet_v3")
TOLERANCE = 1e-4


def pictures(count, side):
    return floats(count, side, side, 3, low=0, high=255)


def calibrate(model, side):
    """Gives the batch norms the statistics of their inputs. With Keras's first values, the signal dies out."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            # Well above zero, a ReLU seldom cuts, so that rounding errors do not grow from layer to layer.
            layer.beta.assign(floats(*layer.beta.shape, low=0.5, high=1.5))
        elif type(layer).__name__ == "LayerScale":
            layer.gamma.assign(floats(*layer.gamma.shape, low=0.1, high=0.5))
    model(pictures(32, side), training=True)


def test_every_family_is_listed():
    modules = {name for name in dir(keras.applications) if name.islower() and not name.startswith("_")}
    assert modules - {"imagenet_utils", "resnet50"} == set(FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
def test_family(family, request, tmp_path):
    if family not in USUAL_FAMILIES and not request.config.getoption("--all-families"):
        pytest.skip("needs --all-families")
    name, side, arguments = FAMILIES[family]
    keras.utils.set_random_seed(0)
    build = getattr(keras.applications, name)
    model = build(weights=None, input_shape=(side, side, 3), classes=10, classifier_activation=None, **arguments)
    calibrate(model, side)
    x = pictures(2, side)
    want = model(x).numpy()
    assert np.abs(want[0] - want[1]).max() > 100 * TOLERANCE * np.abs(want).max(), "the output ignores the input"

    graph_def, _, _ = freeze(model, tf.TensorSpec([None, side, side, 3]))
    assert_matches(run(graph_def.SerializeToString(), [x]), [want], TOLERANCE)
    model.export(tmp_path, verbose=False)
    assert_matches(run(tmp_path, [x]), [want], TOLERANCE)
    converter = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path))
    assert_matches(run(converter.convert(), [x]), [want], TOLERANCE)
