"""ONNX Runtime's fused and attention operators, against it."""

import numpy as np
import pytest
from onnx_models import Constant, check_node
from support.arrays import floats, ints


def check_contrib(op, *inputs, **options):
    check_node(f"com.microsoft.{op}", *inputs, **options)


def stored(*shape):
    return Constant(floats(*shape, low=-0.5, high=0.5))


def test_activations():
    x = floats(2, 3, 8)
    check_contrib("Gelu", x)
    check_contrib("QuickGelu", x, alpha=1.5)
    check_contrib("BiasGelu", x, stored(8))
    check_contrib("FastGelu", x, stored(8))


def test_fused_layers():
    layer = floats(1, 2, 4, 4), stored(3, 2, 2, 2), stored(3)
    check_contrib("FusedConv", *layer, floats(1, 3, 3, 3), activation="Relu")
    check_contrib("FusedConv", *layer, activation="Clip", activation_params=[-0.2, 0.4])
    check_contrib(
        "FusedGemm", floats(2, 3), stored(4, 3), stored(4), transB=1, activation="LeakyRelu", activation_alpha=0.3
    )
    check_contrib("FusedMatMul", floats(2, 3, 4), floats(2, 5, 3), transA=1, transB=1, alpha=0.5)
    check_contrib("FusedMatMul", floats(3, 2, 4), floats(2, 4, 5), transBatchA=1)


def test_normalizations():
    x, skip = floats(2, 3, 8), floats(2, 3, 8)
    check_contrib("SkipLayerNormalization", x, skip, stored(8), stored(8), stored(8), epsilon=1e-5)
    check_contrib("SkipSimplifiedLayerNormalization", x, skip, stored(8), stored(8), epsilon=1e-5)
    words, segments, mask = ints(2, 3, low=0), ints(2, 3, low=0, high=2), np.int32([[1, 1, 1], [1, 0, 0]])
    tables = stored(10, 8), stored(5, 8), stored(2, 8)
    check_contrib("EmbedLayerNormalization", words, segments, *tables, stored(8), stored(8), mask, outputs=2)


MASKS = [None, np.int32([3, 2]), np.int32([[1, 1, 1], [1, 0, 1]])]


@pytest.mark.parametrize("mask", MASKS, ids=["none", "counts", "keys"])
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_attention(mask, unidirectional):
    options = {"num_heads": 2, "unidirectional": unidirectional}
    check_contrib("Attention", floats(2, 3, 6), stored(6, 24), stored(24), mask, **options)
    check_contrib("MultiHeadAttention", floats(2, 3, 8), floats(2, 3, 8), floats(2, 3, 8), stored(24), mask, **options)


def test_attention_with_a_past():
    x, options = floats(2, 3, 8), {"num_heads": 2, "unidirectional": 1}
    check_contrib("Attention", x, stored(8, 24), stored(24), None, floats(2, 2, 2, 5, 4), outputs=2, **options)
    past = floats(2, 2, 5, 4), floats(2, 2, 5, 4)
    check_contrib(
        "MultiHeadAttention",
        x,
        floats(2, 3, 8),
        floats(2, 3, 8),
        None,
        None,
        floats(2, 2, 3, 8),
        *past,
        outputs=3,
        **options,
    )


def test_quantized_attention():
    x, weights = ints(2, 3, 6, low=0, high=256, dtype=np.uint8), Constant(ints(6, 24, low=-63, high=64, dtype=np.int8))
    scales = np.float32([0.01]), Constant([0.01], np.float32)
    check_contrib(
        "QAttention", x, weights, stored(24), *scales, MASKS[1], np.uint8([128]), Constant([0], np.int8), num_heads=2
    )


@pytest.mark.parametrize(("rows", "past"), [(4, 0), (1, 5), (3, 2)])
@pytest.mark.parametrize(
    "options", [{}, {"do_rotary": 1}, {"do_rotary": 1, "rotary_interleaved": 1, "local_window_size": 2, "softcap": 2.0}]
)
def test_group_query_attention(rows, past, options):
    new = floats(1, rows, 64), floats(1, rows, 32), floats(1, rows, 32)
    counts = np.int32([past + rows - 1]), np.array(past + rows, np.int32)
    tables = [stored(8, 8), stored(8, 8)] if options else []
    caches = floats(1, 2, past, 16), floats(1, 2, past, 16)
    check_contrib(
        "GroupQueryAttention", *new, *caches, *counts, *tables, outputs=3, num_heads=4, kv_num_heads=2, **options
    )


@pytest.mark.parametrize("positions", [np.int64([2]), np.int64([[0, 1, 2], [5, 3, 4]])], ids=["first", "each"])
def test_rotary_embedding(positions):
    tables = stored(8, 2), stored(8, 2)
    check_contrib("RotaryEmbedding", floats(2, 3, 8), positions, *tables)
    check_contrib(
        "RotaryEmbedding", floats(2, 2, 3, 6), positions, *tables, interleaved=1, rotary_embedding_dim=4, num_heads=2
    )
