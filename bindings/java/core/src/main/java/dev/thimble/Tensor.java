package dev.thimble;

import static dev.thimble.TensorType.BFLOAT16;
import static dev.thimble.TensorType.BOOL;
import static dev.thimble.TensorType.COMPLEX64;
import static dev.thimble.TensorType.FLOAT16;
import static dev.thimble.TensorType.FLOAT32;
import static dev.thimble.TensorType.FLOAT64;
import static dev.thimble.TensorType.INT16;
import static dev.thimble.TensorType.INT32;
import static dev.thimble.TensorType.INT64;
import static dev.thimble.TensorType.INT8;
import static dev.thimble.TensorType.STRING;
import static dev.thimble.TensorType.UINT16;
import static dev.thimble.TensorType.UINT32;
import static dev.thimble.TensorType.UINT64;
import static dev.thimble.TensorType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Dense, row-major elements in a direct buffer. A shape with no dimensions is a scalar's. Closing is optional: it lets
 * the next tensor use the memory, which otherwise waits for the garbage collector.
 */
public final class Tensor implements AutoCloseable {
  private static final byte[] ZEROS = new byte[8192];

  final long[] shape;
  final int bytes;
  private final TensorType type;
  private volatile Memory memory;

  private Tensor(TensorType type, long[] shape, int bytes, Memory memory) {
    this.type = type;
    this.shape = shape;
    this.bytes = bytes;
    this.memory = memory;
  }

  /** Filled with zeros; write to its {@link #buffer}. */
  public static Tensor allocate(TensorType type, long... shape) {
    requireNumbers(type);
    Tensor tensor = unfilled(type, shape.clone());
    ByteBuffer buffer = tensor.buffer();
    while (buffer.hasRemaining()) buffer.put(ZEROS, 0, Math.min(ZEROS.length, buffer.remaining()));
    return tensor;
  }

  /** Shares what remains of a direct buffer in native byte order, and keeps it alive. Its position stays. */
  public static Tensor wrap(TensorType type, ByteBuffer buffer, long... shape) {
    if (!buffer.isDirect()) throw new IllegalArgumentException("the buffer is not direct. Use Tensor.copyOf");
    long[] dims = shape.clone();
    Memory memory = Memory.borrow(buffer);
    return new Tensor(type, dims, checkBytes(type, buffer.order(), memory.buffer.capacity(), dims), memory);
  }

  /** Copies what remains of any buffer in native byte order. Its position stays. */
  public static Tensor copyOf(TensorType type, ByteBuffer buffer, long... shape) {
    checkBytes(type, buffer.order(), buffer.remaining(), shape);
    Tensor tensor = unfilled(type, shape.clone());
    tensor.buffer().put(buffer.duplicate());
    return tensor;
  }

  /** Copies the values, as do the other methods of this name. */
  public static Tensor of(float[] values, long... shape) {
    Tensor tensor = toFill(FLOAT32, values.length, shape);
    tensor.buffer().asFloatBuffer().put(values);
    return tensor;
  }

  public static Tensor of(double[] values, long... shape) {
    Tensor tensor = toFill(FLOAT64, values.length, shape);
    tensor.buffer().asDoubleBuffer().put(values);
    return tensor;
  }

  /** Makes INT8; for UINT8 use {@link #copyOf}. */
  public static Tensor of(byte[] values, long... shape) {
    return copyOf(INT8, ByteBuffer.wrap(values), shape);
  }

  public static Tensor of(short[] values, long... shape) {
    Tensor tensor = toFill(INT16, values.length, shape);
    tensor.buffer().asShortBuffer().put(values);
    return tensor;
  }

  public static Tensor of(int[] values, long... shape) {
    Tensor tensor = toFill(INT32, values.length, shape);
    tensor.buffer().asIntBuffer().put(values);
    return tensor;
  }

  public static Tensor of(long[] values, long... shape) {
    Tensor tensor = toFill(INT64, values.length, shape);
    tensor.buffer().asLongBuffer().put(values);
    return tensor;
  }

  public static Tensor of(boolean[] values, long... shape) {
    Tensor tensor = toFill(BOOL, values.length, shape);
    ByteBuffer buffer = tensor.buffer();
    for (boolean value : values) buffer.put((byte) (value ? 1 : 0));
    return tensor;
  }

  /** As UTF-8. */
  public static Tensor of(String[] values, long... shape) {
    return of(Arrays.stream(values).map(Utf8::encode).toArray(byte[][] ::new), shape);
  }

  /** Strings of any bytes. */
  public static Tensor of(byte[][] values, long... shape) {
    long[] dims = checkCount(values.length, shape);
    return new Tensor(STRING, dims, countBytes(STRING, dims), StringTable.write(values.clone(), true));
  }

  public TensorType type() {
    return type;
  }

  public long[] shape() {
    return shape.clone();
  }

  /** How many elements it has. */
  public int size() {
    return countElements(shape);
  }

  /** A new view of the elements, in native byte order. Once the tensor is closed, it may show another's. */
  public ByteBuffer buffer() {
    requireNumbers(type);
    return memory().view(bytes);
  }

  /** Copies the elements, as do the methods like it. A complex number is two. */
  public float[] toFloatArray() {
    float[] values = new float[bytes / Float.BYTES];
    bufferOf(FLOAT32, COMPLEX64).asFloatBuffer().get(values);
    return values;
  }

  public double[] toDoubleArray() {
    double[] values = new double[size()];
    bufferOf(FLOAT64).asDoubleBuffer().get(values);
    return values;
  }

  /** Unsigned elements keep their bits, here and below. */
  public byte[] toByteArray() {
    byte[] values = new byte[size()];
    bufferOf(INT8, UINT8).get(values);
    return values;
  }

  /** 16-bit floats give their bits. */
  public short[] toShortArray() {
    short[] values = new short[size()];
    bufferOf(INT16, UINT16, FLOAT16, BFLOAT16).asShortBuffer().get(values);
    return values;
  }

  public int[] toIntArray() {
    int[] values = new int[size()];
    bufferOf(INT32, UINT32).asIntBuffer().get(values);
    return values;
  }

  public long[] toLongArray() {
    long[] values = new long[size()];
    bufferOf(INT64, UINT64).asLongBuffer().get(values);
    return values;
  }

  public boolean[] toBooleanArray() {
    ByteBuffer buffer = bufferOf(BOOL);
    boolean[] values = new boolean[size()];
    for (int index = 0; index < values.length; ++index) values[index] = buffer.get() != 0;
    return values;
  }

  /** Bytes that are not UTF-8 become U+FFFD. */
  public String[] toStringArray() {
    return Arrays.stream(toByteStrings()).map(string -> new String(string, UTF_8)).toArray(String[] ::new);
  }

  /** The lock keeps the tensor, and so the bytes that its table points to, alive while they are read. */
  public synchronized byte[][] toByteStrings() {
    return StringTable.read(bufferOf(STRING), size());
  }

  @Override
  public synchronized void close() {
    if (memory != null) memory.release();
    memory = null;
  }

  @Override
  public String toString() {
    return type + Arrays.toString(shape);
  }

  Memory memory() {
    Memory open = memory;
    if (open == null) throw new IllegalStateException("the tensor is closed");
    return open;
  }

  static Tensor unfilled(TensorType type, long[] shape) {
    int bytes = countBytes(type, shape);
    return new Tensor(type, shape, bytes, Memory.reuse(bytes));
  }

  static int countElements(long[] shape) {
    double count = 1;
    for (long dim : shape) {
      if (dim < 0) throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has a negative size");
      count *= dim;
    }
    if (count > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " is past the 2 GB of a Java buffer");
    }
    return (int) count;
  }

  static int countBytes(TensorType type, long[] shape) {
    return Memory.checkSize((long) countElements(shape) * (type == STRING ? 2 * Native.POINTER_BYTES : type.bytes()));
  }

  private ByteBuffer bufferOf(TensorType... readable) {
    if (!Arrays.asList(readable).contains(type)) {
      throw new IllegalStateException("the tensor is " + type + ", and this method reads " + Arrays.toString(readable));
    }
    return memory().view(bytes);
  }

  private static Tensor toFill(TensorType type, int count, long[] shape) {
    return unfilled(type, checkCount(count, shape));
  }

  private static long[] checkCount(int count, long[] shape) {
    if (countElements(shape) != count) {
      throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " takes " + countElements(shape)
          + " values, but " + count + " are given");
    }
    return shape.clone();
  }

  private static int checkBytes(TensorType type, ByteOrder order, int bytes, long[] shape) {
    requireNumbers(type);
    if (type.bytes() > 1 && order != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException(
          "the buffer is " + order + ". Call order(ByteOrder.nativeOrder()) before filling it");
    }
    if (countBytes(type, shape) != bytes) {
      throw new IllegalArgumentException(type + Arrays.toString(shape) + " takes " + countBytes(type, shape)
          + " bytes, but " + bytes + " remain in the buffer");
    }
    return bytes;
  }

  private static void requireNumbers(TensorType type) {
    if (type == STRING) throw new IllegalArgumentException("strings have no buffer. Use Tensor.of and toStringArray");
  }
}
