"""Writes switch_lookup_pool.pb, a frozen graph with what mobile builds of TensorFlow tend to lack. Needs TensorFlow.

`pooled` is the 3-D maximum of `volume`, doubled if `doubles` and otherwise plus one. `ids` are the places of `words` in
a vocabulary, or -1.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf

with tf.Graph().as_default() as graph:
    volume = tf.raw_ops.Placeholder(dtype=tf.float32, shape=[1, 4, 4, 4, 2], name="volume")
    doubles = tf.raw_ops.Placeholder(dtype=tf.bool, shape=[], name="doubles")
    words = tf.raw_ops.Placeholder(dtype=tf.string, shape=[3], name="words")

    if_false, if_true = tf.raw_ops.Switch(data=tf.nn.max_pool3d(volume, 2, 2, "VALID"), pred=doubles)
    tf.raw_ops.Merge(inputs=[if_true * 2, if_false + 1], name="pooled")

    table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64)
    tf.raw_ops.LookupTableImportV2(table_handle=table, keys=["pear", "apple", "fig"], values=np.int64([0, 1, 2]))
    tf.raw_ops.LookupTableFindV2(table_handle=table, keys=words, default_value=np.int64(-1), name="ids")

Path(__file__).with_name("switch_lookup_pool.pb").write_bytes(
    graph.as_graph_def().SerializeToString(deterministic=True)
)
