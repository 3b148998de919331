package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import dev.thimble.TensorType;
import java.util.EnumMap;
import java.util.Map;

/** DJL's types as Thimble's, and PyTorch's rules for mixing them. */
final class DataTypes {
  private static final Map<DataType, TensorType> TO_THIMBLE = new EnumMap<>(DataType.class);
  private static final Map<TensorType, DataType> FROM_THIMBLE = new EnumMap<>(TensorType.class);

  static {
    for (TensorType type : TensorType.values()) {
      FROM_THIMBLE.put(type, type == TensorType.BOOL ? DataType.BOOLEAN : DataType.valueOf(type.name()));
      TO_THIMBLE.put(FROM_THIMBLE.get(type), type);
    }
  }

  private DataTypes() {}

  static TensorType toThimble(DataType type) {
    if (!TO_THIMBLE.containsKey(type)) throw ThimbleEngine.refusal("the type " + type);
    return TO_THIMBLE.get(type);
  }

  static DataType fromThimble(TensorType type) {
    return FROM_THIMBLE.get(type);
  }

  /** What a function with fractional results makes of this type. */
  static DataType real(DataType type) {
    return type.isFloating() ? type : DataType.FLOAT32;
  }

  /** What a sum or product makes of it. */
  static DataType widened(DataType type) {
    return type.isFloating() ? type : DataType.INT64;
  }

  /** Floats win over integers, and those over bools. Within a kind, an array with dimensions wins over a scalar. */
  static DataType common(NDArray a, NDArray b) {
    if (a.isScalar() != b.isScalar() && kind(a.getDataType()) == kind(b.getDataType())) {
      return (a.isScalar() ? b : a).getDataType();
    }
    return common(a.getDataType(), b.getDataType());
  }

  static DataType common(DataType a, DataType b) {
    if (a == b) return a;
    if (kind(a) != kind(b)) return kind(a) > kind(b) ? a : b;
    DataType wider = a.getNumOfBytes() > b.getNumOfBytes() ? a : b;
    if (a.isFloating()) return a.getNumOfBytes() == b.getNumOfBytes() ? DataType.FLOAT32 : wider;
    if (a.getFormat() == b.getFormat()) return wider;
    if (a.getNumOfBytes() != b.getNumOfBytes() && wider.getFormat() == DataType.Format.INT) return wider;
    return wider.getNumOfBytes() == 1 ? DataType.INT16 : DataType.INT64;
  }

  /** Whether a result of one type may be stored in place in an array of the other. */
  static boolean canStore(DataType result, DataType array) {
    return kind(result) <= kind(array);
  }

  /** Whether the number can be stored without wrapping around. */
  static boolean holds(DataType type, long number) {
    int bits = 8 * type.getNumOfBytes();
    if (!type.isInteger() || bits == 64) return true;
    return type.getFormat() == DataType.Format.UINT ? number >> bits == 0 : number >> (bits - 1) == number >> 63;
  }

  private static int kind(DataType type) {
    return type.isFloating() ? 2 : (type.isInteger() ? 1 : 0);
  }
}
