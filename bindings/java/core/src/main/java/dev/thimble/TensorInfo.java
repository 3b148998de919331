package dev.thimble;

import java.util.Arrays;

/** What a model says of an input or output. */
public final class TensorInfo {
  private final String name;
  private final TensorType type;
  private final float scale;
  private final int zeroPoint;
  private final long[] shape;

  TensorInfo(long model, boolean isInput, int index) {
    long[] fields = new long[Native.MAX_RESULTS];
    Native.check(Native.describe(model, isInput, index, fields));
    name = Utf8.decode(Native.viewText(fields[0]));
    type = TensorType.values()[(int) fields[1]];
    scale = Float.intBitsToFloat((int) fields[2]);
    zeroPoint = (int) fields[3];
    shape = fields[4] < 0 ? null : Arrays.copyOfRange(fields, 5, 5 + (int) fields[4]);
  }

  public String name() {
    return name;
  }

  public TensorType type() {
    return type;
  }

  /** As the file declares it, with -1 for an open dimension; null if even the rank is open. */
  public long[] shape() {
    return shape == null ? null : shape.clone();
  }

  /** A real value is scale * (stored - zeroPoint). It is 0 unless the tensor is quantized with one scale. */
  public float scale() {
    return scale;
  }

  public int zeroPoint() {
    return zeroPoint;
  }

  @Override
  public String toString() {
    return name + ": " + type + (shape == null ? "" : Arrays.toString(shape));
  }
}
