"""Keras models with open batches and lengths, exported and then converted with Select TF operators."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from support.arrays import floats
from support.command import MODES, run
from support.compare import assert_matches

TOKENS = [np.int32([[1, 2, 3, 0, 0], [4, 0, 5, 6, 0]]), np.int32([[7]])]


def masked_recurrence():
    tokens = keras.Input((None,), dtype="int32", name="x")
    words = layers.Embedding(9, 4, mask_zero=True)(tokens)
    both = layers.Bidirectional(layers.LSTM(3, return_sequences=True, dropout=0.2))(words)
    return tokens, [both, layers.LSTM(3, go_backwards=True)(both), layers.GlobalAveragePooling1D()(words)], TOKENS


def masked_attention():
    tokens = keras.Input((None,), dtype="int32", name="x")
    words = layers.Embedding(9, 4, mask_zero=True)(tokens)
    attended = layers.MultiHeadAttention(2, 3, dropout=0.1)(words, words, use_causal_mask=True)
    return tokens, [layers.LayerNormalization()(attended), layers.AdditiveAttention()([words, words])], TOKENS


def pictures_of_any_size():
    picture = keras.Input((None, None, 3), name="x")
    normalization = layers.Normalization()
    normalization.adapt(floats(4, 2, 2, 3))
    x = layers.SeparableConv2D(4, 3, 2, "same")(normalization(picture))
    heads = [
        layers.Resizing(6, 6, crop_to_aspect_ratio=True),
        layers.Conv2DTranspose(2, 3, 2, "same"),
        layers.Conv2D(2, 3, padding="same", dilation_rate=2),
        layers.GroupNormalization(2),
    ]
    return picture, [head(x) for head in heads], [floats(2, 10, 13, 3), floats(1, 5, 4, 3)]


def categories():
    word = keras.Input((1,), dtype="string", name="x")
    ids = layers.StringLookup(vocabulary=["x", "y"], mask_token="", num_oov_indices=2)(word)
    outputs = [layers.CategoryEncoding(5, "count")(ids), layers.HashedCrossing(11)((word, ids))]
    return word, outputs, [np.array([[b"x"], [b"q"], [b""]])]


@pytest.mark.parametrize("build", [masked_recurrence, masked_attention, pictures_of_any_size, categories])
def test_export(build, tmp_path):
    keras.utils.set_random_seed(0)
    x, outputs, feeds = build()
    model = keras.Model(x, outputs)
    model.export(tmp_path, verbose=False)
    converter = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path))
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
    converter._experimental_lower_tensor_list_ops = False
    names = [f"output_{index}" for index in range(len(outputs))]
    for file in (tmp_path, converter.convert()):
        for feed, mode in zip(feeds, MODES, strict=False):
            assert_matches(run(file, {"x": feed}, names, mode), [y.numpy() for y in model(tf.constant(feed))])
