package dev.thimble;

/** Which part of a model to open. */
public final class ModelOptions {
  String signature;
  String[] inputs = {};
  String[] outputs = {};

  /** A signature, or a TorchScript method, in place of the model's default. */
  public ModelOptions signature(String name) {
    signature = name;
    return this;
  }

  /** Tensors to feed, in this order, in place of the model's own inputs. */
  public ModelOptions inputs(String... names) {
    inputs = names.clone();
    return this;
  }

  /** Tensors to fetch, in this order, in place of the model's own outputs. */
  public ModelOptions outputs(String... names) {
    outputs = names.clone();
    return this;
  }
}
