"""Trains digits.tflite, draws seven.png, and prints the accuracy on fonts that training never saw."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from pictures import HELD_OUT_PACKAGES, SIDE, TRAINING_PACKAGES, fonts_in, glyph, pictures
from PIL import ImageOps

HERE = Path(__file__).parent
SEED = 1
TRAINING_COUNT = 40_000
HELD_OUT_COUNT = 5_000
EPOCHS = 3
BATCH = 64


def zero_sum(kernel: tf.Tensor) -> tf.Tensor:
    """A filter that sums to zero is blind to the brightness of the paper."""
    return kernel - tf.reduce_mean(kernel, axis=(0, 1), keepdims=True)


def convolution(channels: int, size: int, **options: object) -> list[keras.Layer]:
    return [
        keras.layers.Conv2D(channels, size, use_bias=False, **options),
        keras.layers.BatchNormalization(momentum=0.9),
        keras.layers.ReLU(),
    ]


def train(images: NDArray[np.float32], digits: NDArray[np.int64]) -> keras.Model:
    model = keras.Sequential(
        [
            *convolution(16, 5, strides=2, kernel_constraint=zero_sum),
            *convolution(24, 3),
            keras.layers.MaxPool2D(2),
            *convolution(40, 3, padding="same"),
            *convolution(48, 3),
            keras.layers.MaxPool2D(4),
            keras.layers.Flatten(),
            keras.layers.Dense(10, activation="softmax"),
        ],
        name="digits",
    )
    rate = keras.optimizers.schedules.CosineDecay(5e-3, EPOCHS * len(images) // BATCH)
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, digits, BATCH, EPOCHS, verbose=2)
    return model


def convert(model: keras.Model) -> bytes:
    picture = keras.Input((SIDE, SIDE, 1), batch_size=1, name="picture")
    return bytes(tf.lite.TFLiteConverter.from_keras_model(keras.Model(picture, model(picture))).convert())


def accuracy(tflite: bytes, images: NDArray[np.float32], digits: NDArray[np.int64]) -> float:
    run = Interpreter(model_content=tflite).get_signature_runner()
    answers = [next(iter(run(picture=image[None]).values())).argmax() for image in images]
    return float(np.mean(answers == digits))


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    random = np.random.default_rng(SEED)
    known, unseen = fonts_in(TRAINING_PACKAGES), fonts_in(HELD_OUT_PACKAGES)

    tflite = convert(train(*pictures(known, TRAINING_COUNT, random)))
    (HERE / "digits.tflite").write_bytes(tflite)
    sample_font = next(font for font in unseen if font.name == "Quicksand-Bold.ttf")
    ImageOps.invert(glyph(sample_font, 7)).crop((16, 16, 112, 112)).save(HERE / "seven.png")

    score = accuracy(tflite, *pictures(unseen, HELD_OUT_COUNT, random))
    print(f"{len(tflite)} bytes, trained on {len(known)} fonts")
    print(f"{score:.2%} right on {HELD_OUT_COUNT} pictures in {len(unseen)} other fonts")


if __name__ == "__main__":
    main()
