"""Models from Keras: float ones as a SavedModel, and for the peers as TFLite; int8 ones as TFLite alone."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from bench.cases import Array, Case
from bench.generated import BETA, FLOAT_LIMITS, GAMMA, SIZE, pictures


def _resnet18(**_options: object) -> keras.Model:
    """Keras has none."""

    def convolve(x: Any, channels: int, size: int, stride: int) -> Any:
        x = layers.Conv2D(channels, size, stride, padding="same", use_bias=False)(x)
        return layers.BatchNormalization()(x)

    picture = keras.Input((SIZE, SIZE, 3))
    x = layers.MaxPool2D(3, 2, padding="same")(layers.ReLU()(convolve(picture, 64, 7, 2)))
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = channels // x.shape[-1]
        branch = convolve(layers.ReLU()(convolve(x, channels, 3, stride)), channels, 3, 1)
        x = layers.ReLU()(branch + (x if stride == 1 else convolve(x, channels, 1, stride)))
    return keras.Model(picture, layers.Dense(1000)(layers.GlobalAveragePooling2D()(x)))


ARCHITECTURES = {
    "mobilenet_v1": keras.applications.MobileNet,
    "mobilenet_v2": keras.applications.MobileNetV2,
    "mobilenet_v3_small": keras.applications.MobileNetV3Small,
    "efficientnet_b0": keras.applications.EfficientNetB0,
    "resnet18": _resnet18,
    "resnet50": keras.applications.ResNet50,
}


def _calibrate(model: keras.Model, batch: Array) -> None:
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.gamma.assign(np.random.uniform(*GAMMA, layer.gamma.shape))
            layer.beta.assign(np.random.uniform(*BETA, layer.beta.shape))
            layer.momentum = 0.0  # takes the batch's statistics
        elif isinstance(layer, layers.Dropout):
            layer.rate = 0.0
    model(batch, training=True)


def _teach(model: keras.Model, batch: Array) -> None:
    """Gives each picture a class of its own, so that a right engine's top class does not hang on rounding."""
    head = [layer for layer in model.layers if layer.weights][-1]
    features = keras.Model(model.input, head.input)(batch).numpy().reshape(len(batch), -1)
    kernel = head.kernel.numpy().reshape(features.shape[1], -1)
    mean = features.mean(axis=0)
    taught = np.linalg.pinv(features - mean, rcond=1e-3)
    margin = 4 * np.abs((features - mean) @ kernel).max()
    kernel[:, 1 : len(batch) + 1] = margin * taught
    head.set_weights([kernel.reshape(head.kernel.shape), -mean @ kernel])


def _save(model: keras.Model, folder: Path) -> Any:
    """Returns the SavedModel's converter to TFLite."""
    archive = keras.export.ExportArchive()
    archive.track(model)
    signature = [tf.TensorSpec((1, SIZE, SIZE, 3), name="x")]
    archive.add_endpoint("serving_default", lambda x: {"output_0": model(x, training=False)}, signature)
    archive.write_out(str(folder))
    return tf.lite.TFLiteConverter.from_saved_model(str(folder))


def _float_case(model: keras.Model, batch: Array, folder: Path) -> Case:
    (folder / "model.tflite").write_bytes(_save(model, folder / "model").convert())
    return Case(folder.name, folder / "model", {"x": batch[:1]}, {"output_0": model(batch[:1]).numpy()}, FLOAT_LIMITS)


def _int8_case(model: keras.Model, batch: Array, folder: Path) -> Case:
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    _teach(model, batch)
    path = folder / "model.tflite"
    with TemporaryDirectory() as scratch:
        converter = _save(model, Path(scratch))
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([picture[None]] for picture in batch)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        path.write_bytes(converter.convert())

    interpreter = Interpreter(str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = source["quantization"]
    x = np.clip(np.rint(batch[:1] / scale) + zero_point, -128, 127).astype(np.int8)
    interpreter.set_tensor(source["index"], x)
    interpreter.invoke()
    answer = interpreter.get_tensor(result["index"])
    return Case(folder.name, path, {source["name"]: x}, {result["name"]: answer}, {"same_argmax": True})


def generate(folder: Path) -> Case:
    keras.utils.set_random_seed(0)
    architecture, variant = folder.name.rsplit("_", 1)
    model = ARCHITECTURES[architecture](input_shape=(SIZE, SIZE, 3), weights=None, classifier_activation=None)
    batch = pictures()
    _calibrate(model, batch)
    return (_int8_case if variant == "int8" else _float_case)(model, batch, folder)
