package dev.thimble;

import java.util.AbstractList;
import java.util.RandomAccess;

/** The tensors of one run, in the model's order. They are the caller's: no later run changes them. */
public final class Outputs extends AbstractList<Tensor> implements RandomAccess, AutoCloseable {
  private final Model model;
  private final Tensor[] tensors;

  Outputs(Model model, Tensor[] tensors) {
    this.model = model;
    this.tensors = tensors;
  }

  @Override
  public Tensor get(int index) {
    if (index < 0 || index >= tensors.length) {
      throw new IndexOutOfBoundsException("there is no output " + index + ": the model has " + tensors.length);
    }
    return tensors[index];
  }

  public Tensor get(String name) {
    return tensors[model.outputIndex(name)];
  }

  @Override
  public int size() {
    return tensors.length;
  }

  /** Closes each tensor, so that later runs can use its memory. */
  @Override
  public void close() {
    for (Tensor tensor : tensors) tensor.close();
  }
}
