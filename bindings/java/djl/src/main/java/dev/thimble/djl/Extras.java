package dev.thimble.djl;

import static dev.thimble.djl.StoredArray.scoped;

import ai.djl.modality.cv.Image;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.DataType;
import dev.thimble.djl.Operator.Unary;

/** The operations that DJL reaches through NDArrays, Activation and NDImageUtils. */
final class Extras extends RefusingExtras {
  private static final float SELU_ALPHA = 1.6732632F;
  private static final float SELU_SCALE = 1.050701F;

  private final ThimbleNDArray array;

  Extras(ThimbleNDArray array) {
    this.array = array;
  }

  @Override
  public NDArray getArray() {
    return array;
  }

  @Override
  public NDArray rdivi(NDArray other) {
    return array.become(other.div(array));
  }

  @Override
  public NDArray rmodi(NDArray other) {
    return array.become(other.mod(array));
  }

  @Override
  public NDArray rpowi(Number base) {
    return array.become(scoped(() -> rpow(base)));
  }

  @Override
  public NDArray relu() {
    return array.maximum(0);
  }

  @Override
  public NDArray sigmoid() {
    return array.real(Unary.SIGMOID, 0);
  }

  @Override
  public NDArray tanh() {
    return array.tanh();
  }

  @Override
  public NDArray softPlus() {
    return array.real(Unary.SOFTPLUS, 0);
  }

  @Override
  public NDArray softSign() {
    return scoped(() -> array.div(array.abs().add(1)));
  }

  @Override
  public NDArray leakyRelu(float alpha) {
    return array.real(Unary.LEAKY_RELU, alpha);
  }

  @Override
  public NDArray elu(float alpha) {
    return array.real(Unary.ELU, alpha);
  }

  @Override
  public NDArray selu() {
    return elu(SELU_ALPHA).muli(SELU_SCALE);
  }

  @Override
  public NDArray gelu() {
    return array.real(Unary.GELU, 0);
  }

  /** DJL's own goes through float64. */
  @Override
  public NDArray toTensor() {
    int[] channelsFirst = array.rank() == 3 ? new int[] {2, 0, 1} : new int[] {0, 3, 1, 2};
    return scoped(() -> array.transpose(channelsFirst).toType(DataType.FLOAT32, false).div(255));
  }

  @Override
  public NDArray resize(int width, int height, int interpolation) {
    return scoped(() -> Resizing.resize(array, width, height, Image.Interpolation.values()[interpolation]));
  }

  @Override
  public NDArray where(NDArray condition, NDArray other) {
    DataType type = DataTypes.common(array, other);
    return array.call(Operator.SELECT).with(condition, DataType.BOOLEAN).with(array, type).with(other, type).run(type);
  }

  @Override
  public NDArray stack(NDList others, int axis) {
    if (others.isEmpty()) return array.expandDims(axis);
    return scoped(() -> {
      NDList expanded = new NDList(others.size());
      for (NDArray other : others) expanded.add(other.expandDims(axis));
      return array.expandDims(axis).getNDArrayInternal().concat(expanded, axis);
    });
  }

  @Override
  public NDArray concat(NDList others, int axis) {
    DataType type = others.stream().map(NDArray::getDataType).reduce(array.getDataType(), DataTypes::common);
    Call call = array.call(Operator.concat(axis)).with(array, type);
    for (NDArray other : others) call.with(other, type);
    return call.run(type);
  }
}
