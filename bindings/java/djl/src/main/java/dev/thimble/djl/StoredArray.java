package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.NDScope;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import dev.thimble.Tensor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.function.Supplier;

/** An array's elements and lifetime. A change in place gives it new storage, so no other array sees the change. */
abstract class StoredArray extends RefusingArray {
  private Storage storage;

  StoredArray(NDManager manager, Storage storage, Shape shape, DataType type) {
    super(manager, shape, type);
    this.storage = storage;
    manager.attachInternal(uid, this);
    NDScope.register(this);
  }

  /** Closes every array that `work` makes but its result, which must be one of them. */
  static NDArray scoped(Supplier<NDArray> work) {
    NDArray result;
    try (NDScope scope = new NDScope()) {
      scope.suppressNotUsedWarning();
      result = work.get();
      NDScope.unregister(result);
    }
    NDScope.register(result);
    return result;
  }

  final Tensor tensor() {
    return storage.inShape(getShape().getShape());
  }

  final int rank() {
    return getShape().dimension();
  }

  /** A negative axis counts from the end. */
  static int axis(int axis, int rank) {
    if (axis < -rank || axis >= rank) throw new IllegalArgumentException("there is no axis " + axis + " among " + rank);
    return axis < 0 ? axis + rank : axis;
  }

  final Call call(Operator operator) {
    return new Call(manager, operator);
  }

  /** The same elements in a shape of the same size. */
  final NDArray view(long... dims) {
    DataType type = getDataType();
    return new ThimbleNDArray(manager, storage.share(), new Shape(dims), type);
  }

  /** Becomes the result of an operation on itself. */
  final NDArray become(NDArray result) {
    try (NDArray made = result) {
      if (!made.getShape().equals(shape) || !DataTypes.canStore(made.getDataType(), dataType)) {
        throw new IllegalArgumentException("a result of " + made.getDataType() + " " + made.getShape()
            + " cannot be stored in place in " + dataType + " " + shape);
      }
      intern(made.toType(dataType, false));
    }
    return this;
  }

  @Override
  public ByteBuffer toByteBuffer(boolean tryDirect) {
    ByteBuffer bytes = tensor().buffer();
    if (tryDirect) {
      storage.expose();
      return bytes;
    }
    ByteBuffer copy = ByteBuffer.allocate(bytes.remaining()).order(bytes.order()).put(bytes);
    copy.rewind();
    return copy;
  }

  @Override
  public String[] toStringArray(Charset charset) {
    return Arrays.stream(tensor().toByteStrings()).map(bytes -> new String(bytes, charset)).toArray(String[] ::new);
  }

  @Override
  public NDArray duplicate() {
    return named(
        getDataType() == DataType.STRING ? view(shape.getShape()) : new ThimbleNDArray(manager, Tensors.copyOf(this)));
  }

  @Override
  public NDArray toType(DataType type, boolean copy) {
    if (type == getDataType()) return copy ? duplicate() : this;
    return named(call(Operator.CAST).with(this).run(type));
  }

  @Override
  public void set(Buffer buffer) {
    intern(new ThimbleNDArray(manager, Tensors.of(buffer, getShape(), dataType)));
  }

  @Override
  public void intern(NDArray replaced) {
    if (replaced == this) return;
    try (NDArray given = replaced; NDArray source = ThimbleNDManager.of(manager).from(given)) {
      if (isClosed) throw new IllegalStateException("the array is closed");
      shape = source.getShape();
      dataType = source.getDataType();
      Storage old = storage;
      storage = ((StoredArray) source).storage.share();
      old.replace();
    }
  }

  @Override
  public void attach(NDManager next) {
    detach();
    manager = next;
    next.attachInternal(uid, this);
  }

  @Override
  public void detach() {
    manager.detachInternal(uid);
    manager = ThimbleNDManager.Root.INSTANCE;
  }

  @Override
  public void close() {
    synchronized (this) {
      if (isClosed) return;
      isClosed = true;
    }
    manager.detachInternal(uid);
    storage.release();
  }

  private NDArray named(NDArray copy) {
    copy.setName(name);
    return copy;
  }
}
