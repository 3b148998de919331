package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.internal.NDArrayEx;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import dev.thimble.Tensor;
import dev.thimble.djl.Operator.Reduce;
import java.util.stream.IntStream;

/** The engine's array. It adds the operations along axes to those of the classes that it extends. */
final class ThimbleNDArray extends FunctionArray {
  ThimbleNDArray(NDManager manager, Storage storage, Shape shape, DataType type) {
    super(manager, storage, shape, type);
  }

  /** Takes the tensor over. */
  ThimbleNDArray(NDManager manager, Tensor tensor) {
    this(manager, new Storage(tensor), new Shape(tensor.shape()), DataTypes.fromThimble(tensor.type()));
  }

  @Override
  public NDArrayEx getNDArrayInternal() {
    return new Extras(this);
  }

  @Override
  public NDArray stopGradient() {
    return view(shape.getShape());
  }

  @Override
  public NDArray toDense() {
    return duplicate();
  }

  @Override
  public NDArray max() {
    return max(allAxes());
  }

  @Override
  public NDArray max(int[] axes, boolean keepDims) {
    return reduce(Reduce.MAX, axes, keepDims, dataType);
  }

  @Override
  public NDArray min() {
    return min(allAxes());
  }

  @Override
  public NDArray min(int[] axes, boolean keepDims) {
    return reduce(Reduce.MIN, axes, keepDims, dataType);
  }

  @Override
  public NDArray sum() {
    return sum(allAxes());
  }

  @Override
  public NDArray sum(int[] axes, boolean keepDims) {
    return reduce(Reduce.SUM, axes, keepDims, DataTypes.widened(dataType));
  }

  @Override
  public NDArray prod() {
    return prod(allAxes());
  }

  @Override
  public NDArray prod(int[] axes, boolean keepDims) {
    return reduce(Reduce.PRODUCT, axes, keepDims, DataTypes.widened(dataType));
  }

  @Override
  public NDArray mean() {
    return mean(allAxes());
  }

  @Override
  public NDArray mean(int[] axes, boolean keepDims) {
    return reduce(Reduce.MEAN, axes, keepDims, DataTypes.real(dataType));
  }

  @Override
  public NDArray norm(boolean keepDims) {
    return powerNorm(2, allAxes(), keepDims);
  }

  @Override
  public NDArray norm(int order, int[] axes, boolean keepDims) {
    return powerNorm(order, axes, keepDims);
  }

  @Override
  public NDArray normalize(double order, long axis, double least) {
    return scoped(() -> div(powerNorm(order, new int[] {(int) axis}, true).maximum(least)));
  }

  @Override
  public NDArray cumSum() {
    return scoped(() -> flatten().cumSum(0));
  }

  @Override
  public NDArray cumSum(int axis) {
    return scan(Reduce.SUM, axis, DataTypes.widened(dataType));
  }

  @Override
  public NDArray cumProd(int axis) {
    return cumProd(axis, DataTypes.widened(dataType));
  }

  @Override
  public NDArray cumProd(int axis, DataType type) {
    return scan(Reduce.PRODUCT, axis, type);
  }

  @Override
  public NDArray softmax(int axis) {
    return softmax(axis, false);
  }

  @Override
  public NDArray logSoftmax(int axis) {
    return softmax(axis, true);
  }

  @Override
  public NDArray argMax() {
    return scoped(() -> flatten().argMax(0));
  }

  @Override
  public NDArray argMax(int axis) {
    return placeOfExtreme(false, axis);
  }

  @Override
  public NDArray argMin() {
    return scoped(() -> flatten().argMin(0));
  }

  @Override
  public NDArray argMin(int axis) {
    return placeOfExtreme(true, axis);
  }

  @Override
  public NDList topK(int count, int axis, boolean largest, boolean sorted) {
    return call(Operator.topK(axis, !largest)).with(this).withVector(count).runMany(dataType, DataType.INT64);
  }

  @Override
  public NDArray sort() {
    return sort(-1);
  }

  @Override
  public NDArray sort(int axis) {
    return scoped(() -> sorted(axis).get(0));
  }

  /** As in the PyTorch engine, ties are reversed too in descending order. */
  @Override
  public NDArray argSort(int axis, boolean ascending) {
    return scoped(() -> ascending ? sorted(axis).get(1) : sorted(axis).get(1).flip(axis));
  }

  @Override
  public NDArray oneHot(int depth, float on, float off, DataType type) {
    return scoped(()
                      -> call(Operator.SELECT)
                          .with(toType(DataType.INT64, false).expandDims(-1).eq(manager.arange(depth)))
                          .with(manager.create(on), type)
                          .with(manager.create(off), type)
                          .run(type));
  }

  /** A vector stands for a row on the left and for a column on the right. */
  @Override
  public NDArray matMul(NDArray other) {
    boolean isRow = rank() == 1;
    boolean isColumn = other.getShape().dimension() == 1;
    DataType type = DataTypes.common(dataType, other.getDataType());
    return scoped(() -> {
      NDArray product = call(Operator.MAT_MUL)
                            .with(isRow ? expandDims(0) : this, type)
                            .with(isColumn ? other.expandDims(1) : other, type)
                            .run(type);
      if (isRow) product = product.squeeze(-2);
      return isColumn ? product.squeeze(-1) : product;
    });
  }

  @Override
  public NDArray dot(NDArray other) {
    if (rank() > 2 || other.getShape().dimension() > 2) throw ThimbleEngine.refusal("dot past two axes. Use matMul");
    return matMul(other);
  }

  @Override
  public NDArray batchMatMul(NDArray other) {
    return matMul(other);
  }

  @Override
  public NDArray batchDot(NDArray other) {
    return matMul(other);
  }

  private int[] allAxes() {
    return IntStream.range(0, rank()).toArray();
  }

  /** A NaN wins, as in PyTorch. */
  private NDArray placeOfExtreme(boolean isLeast, int axis) {
    return scoped(() -> {
      NDArray places = call(Operator.argReduce(isLeast)).with(this).withVector(axis).run(DataType.INT64);
      if (!dataType.isFloating() || isEmpty() || !max().isNaN().getBoolean()) return places;
      NDArray nans = isNaN().toType(DataType.INT32, false);
      return nans.argMax(axis).getNDArrayInternal().where(nans.max(new int[] {axis}), places);
    });
  }

  /** No axes stand for all. */
  private NDArray reduce(Reduce function, int[] axes, boolean keepDims, DataType type) {
    int[] reduced = axes.length == 0 ? allAxes() : axes;
    return call(Operator.reduce(function, keepDims)).with(this, type).withVector(reduced).run(type);
  }

  private NDArray powerNorm(double order, int[] axes, boolean keepDims) {
    if (!(order > 0) || Double.isInfinite(order)) throw ThimbleEngine.refusal("a norm of order " + order);
    return scoped(() -> toType(DataTypes.real(dataType), false).abs().pow(order).sum(axes, keepDims).powi(1 / order));
  }

  private NDArray scan(Reduce function, int axis, DataType type) {
    return call(Operator.scan(function)).with(this, type).withVector(axis).run(type);
  }

  private NDArray softmax(int axis, boolean isLog) {
    DataType type = DataTypes.real(dataType);
    return call(Operator.softmax(axis, isLog)).with(this, type).run(type);
  }

  private NDList sorted(int axis) {
    return topK((int) getShape().get(axis(axis, rank())), axis, false, true);
  }
}
