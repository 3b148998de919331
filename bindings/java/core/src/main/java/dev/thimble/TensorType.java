package dev.thimble;

/** The type of a tensor's elements, in the order of thimble_type. */
public enum TensorType {
  FLOAT32(4),
  FLOAT16(2),
  FLOAT64(8),
  BFLOAT16(2),
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  UINT8(1),
  UINT16(2),
  UINT32(4),
  UINT64(8),
  /** One byte, 0 or 1. */
  BOOL(1),
  /** Two floats, real first. */
  COMPLEX64(8),
  /** Any bytes. */
  STRING(0);

  private final int bytes;

  TensorType(int bytes) {
    this.bytes = bytes;
  }

  /** Bytes in one element; 0 for a string, which has no fixed size. */
  public int bytes() {
    return bytes;
  }
}
