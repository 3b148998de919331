package dev.thimble;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** What a model says of an input or output. */
public final class TensorInfo {
  private final String name;
  private final List<String> aliases;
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
    String[] others = new String[(int) fields[5]];
    Arrays.setAll(others, place -> Utf8.decode(Native.viewName(fields[4], place)));
    aliases = Collections.unmodifiableList(Arrays.asList(others));
    shape = fields[6] < 0 ? null : Arrays.copyOfRange(fields, 7, 7 + (int) fields[6]);
  }

  public String name() {
    return name;
  }

  /** Its other names, such as a signature's for it, or its key in a dict. */
  public List<String> aliases() {
    return aliases;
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
