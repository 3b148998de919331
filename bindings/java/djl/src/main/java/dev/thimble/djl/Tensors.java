package dev.thimble.djl;

import ai.djl.ndarray.BaseNDManager;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import dev.thimble.Tensor;
import dev.thimble.TensorType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;

/** Tensors from DJL's buffers and other engines' arrays. */
final class Tensors {
  private Tensors() {}

  /** Bytes are taken as they lie, whatever order the buffer states, and a direct ByteBuffer is shared. */
  static Tensor of(Buffer data, Shape shape, DataType dataType) {
    TensorType type = DataTypes.toThimble(dataType);
    DataType given = DataType.fromBuffer(data);
    boolean suits = data instanceof ByteBuffer || (data instanceof ShortBuffer && type.bytes() == Short.BYTES)
        || (given.isFloating() == dataType.isFloating() && given.getNumOfBytes() == dataType.getNumOfBytes());
    if (!suits) throw new IllegalArgumentException("a buffer of " + given + " cannot fill an array of " + dataType);
    long count = shape.size() * type.bytes() / given.getNumOfBytes();
    if (count < 0 || data.remaining() < count) {
      throw new IllegalArgumentException(
          dataType + " " + shape + " takes " + count + " elements of the buffer, but " + data.remaining() + " remain");
    }
    if (data instanceof ByteBuffer) {
      ByteBuffer bytes = ((ByteBuffer) data).slice().order(ByteOrder.nativeOrder());
      bytes.limit((int) count);
      return bytes.isDirect() ? Tensor.wrap(type, bytes, shape.getShape())
                              : Tensor.copyOf(type, bytes, shape.getShape());
    }
    Tensor tensor = Tensor.allocate(type, shape.getShape());
    int position = data.position();
    int limit = data.limit();
    BaseNDManager.copyBuffer(data.limit(position + (int) count), tensor.buffer());
    data.limit(limit).position(position);
    return tensor;
  }

  static Tensor copyOf(NDArray array) {
    long[] shape = array.getShape().getShape();
    if (array.getDataType() == DataType.STRING) return Tensor.of(array.toStringArray(), shape);
    ByteBuffer bytes = array.toByteBuffer(true).duplicate().order(ByteOrder.nativeOrder());
    return Tensor.copyOf(DataTypes.toThimble(array.getDataType()), bytes, shape);
  }
}
