"""TensorFlow with oneDNN, calling a SavedModel's signature."""

import os
import platform
from pathlib import Path

from bench.cases import Array, Case
from bench.engine import Engine, Run

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"


class TensorFlow(Engine):
    name = "TensorFlow"
    package = "tensorflow-cpu" if platform.machine() == "x86_64" else "tensorflow"
    modules = ("tensorflow",)

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        return case.find("")

    def open(self, model: Path, case: Case, threads: int) -> Run:
        import tensorflow as tf

        tf.config.threading.set_intra_op_parallelism_threads(threads)
        tf.config.threading.set_inter_op_parallelism_threads(1)
        self._model = tf.saved_model.load(str(model))
        signature = self._model.signatures["serving_default"]
        inputs = {name: tf.constant(array) for name, array in case.inputs.items()}

        def run() -> None:
            self._results = signature(**inputs)

        return run

    def outputs(self, case: Case) -> list[Array]:
        return [self._results[name].numpy() for name in case.outputs]
