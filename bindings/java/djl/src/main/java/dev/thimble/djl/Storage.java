package dev.thimble.djl;

import dev.thimble.Tensor;
import dev.thimble.TensorType;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** A tensor that several arrays may see, each in its own shape. Nothing writes to it; the last to let go closes it. */
final class Storage {
  private final Tensor tensor;
  private final AtomicInteger users = new AtomicInteger(1);
  private volatile boolean isExposed;

  Storage(Tensor tensor) {
    this.tensor = tensor;
  }

  Storage share() {
    users.incrementAndGet();
    return this;
  }

  /** Someone has its buffer, who may still read it. */
  void expose() {
    isExposed = true;
  }

  /** For an array that lives on with other storage. What was seen of it is left to the garbage collector. */
  void replace() {
    if (!isExposed) release();
  }

  void release() {
    if (users.decrementAndGet() == 0) tensor.close();
  }

  Tensor inShape(long[] shape) {
    if (Arrays.equals(shape, tensor.shape())) return tensor;
    if (tensor.type() == TensorType.STRING) return Tensor.of(tensor.toByteStrings(), shape);
    return Tensor.wrap(tensor.type(), tensor.buffer(), shape);
  }
}
