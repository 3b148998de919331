"""Embeddings, tables and text."""

from itertools import product

import numpy as np
from support.arrays import floats
from tflite_nets import FLOAT, INT8, INT32, INT64, RESOURCE, STRING, Encoding, Net, i32, options, type_code


def test_embeddings():
    net = Net()
    ids = net.input(i32(3, 0, 3, 4))
    for table in (FLOAT, Encoding(np.int8, 0.1), Encoding(np.uint8, 0.1), Encoding(np.int8, floats(5, low=0.1))):
        net.op("EMBEDDING_LOOKUP", [ids, net.weights(table, 5, 2, 3)], to=FLOAT)
    net.op("EMBEDDING_LOOKUP", [ids, net.weights(INT8, 5, 3)], to=INT8)
    places = net.input(np.int32([[0, 0, 0], [0, 0, 1], [1, 1, 0], [2, 0, 1]]))
    for combiner in range(3):
        operands = [ids, places, i32(3, 2, 2), floats(4, low=0.5), floats(5, 3, 2)]
        net.op("EMBEDDING_LOOKUP_SPARSE", operands, options("EmbeddingLookupSparse", combiner=combiner), FLOAT)
    net.check()


def test_hashtable_lookup():
    net = Net()
    operands = [net.input(i32(7, -2, 8, 100, -9)), i32(-2, 7, 100)]
    net.op("HASHTABLE_LOOKUP", [*operands, floats(3, 2)], to=[FLOAT, Encoding(np.uint8)])
    net.op("HASHTABLE_LOOKUP", [*operands, np.array([b"a", b"bc", b"def"])], to=[STRING, Encoding(np.uint8)])
    net.check()


def test_hash_tables():
    net = Net()
    start = net.subgraph()
    net.op("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=start.index), [])
    words, numbers = np.array([b"pear", b"fig", b"", b"fig"]), np.int64([5, -1, 9, 7])
    queries = (np.array([[b"fig", b"plum"], [b"", b"pear"]]), np.int64([9, 0, -1]))
    for table, (keys, values) in enumerate(((words, numbers), (numbers, words))):
        settings = options(
            "Hashtable", tableId=table, keyDtype=type_code(keys.dtype), valueDtype=type_code(values.dtype)
        )
        start.op("HASHTABLE_IMPORT", [start.op("HASHTABLE", [], settings, RESOURCE, [1]), keys, values], to=[])
        handle = net.op("HASHTABLE", [], settings, RESOURCE, [1])
        net.op("HASHTABLE_FIND", [handle, net.input(queries[table]), values[3:]], to=(INT64, STRING)[table])
        net.op("HASHTABLE_SIZE", [handle], to=INT64)
    net.check(reference=False)


def test_skip_grams():
    net = Net()
    for text in (b"the quick  brown\tfox jumps over ", b"  one two", b"word", b""):
        sentence = net.input(np.array([text]))
        for size, skip, shorter in product((1, 2, 3), (0, 2), (False, True)):
            settings = options("SkipGram", ngramSize=size, maxSkipSize=skip, includeAllNgrams=shorter)
            net.op("SKIP_GRAM", [sentence], settings)
    net.check()


def test_lsh_projection():
    net = Net()
    for kind, shape, weighted in product((1, 2), ((5,), (5, 9)), (False, True)):
        operands = [floats(3, 6), net.random(INT32, *shape), *[floats(5)] * weighted]
        net.op("LSH_PROJECTION", operands, options("LSHProjection", type=kind), INT32)
    net.check()
