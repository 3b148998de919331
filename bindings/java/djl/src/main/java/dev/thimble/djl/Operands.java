package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import dev.thimble.Tensor;
import java.util.ArrayList;
import java.util.List;

/** The inputs of one run. Closing it closes those that were made for the run. */
final class Operands implements AutoCloseable {
  private final List<Tensor> all = new ArrayList<>();
  private final List<Tensor> own = new ArrayList<>();

  void add(NDArray array) {
    if (array instanceof StoredArray) {
      all.add(((StoredArray) array).tensor());
    } else {
      addOwn(Tensors.copyOf(array));
    }
  }

  void addOwn(Tensor tensor) {
    all.add(tensor);
    own.add(tensor);
  }

  Tensor[] toArray() {
    return all.toArray(new Tensor[0]);
  }

  @Override
  public void close() {
    own.forEach(Tensor::close);
  }
}
