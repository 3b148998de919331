package dev.thimble;

/** A failure that the native library reports, with its message. */
public final class ThimbleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** In the order of thimble_code. */
  public enum Code {
    /** A wrong call, or an input that the model cannot take. */
    INVALID_ARGUMENT,
    /** A damaged or foreign file. */
    INVALID_MODEL,
    /** A valid model that needs what this library lacks. */
    UNSUPPORTED,
    IO_ERROR,
    OUT_OF_MEMORY,
    INTERNAL,
    CANCELLED
  }

  private final Code code;

  ThimbleException(int number, String message) {
    super(message);
    code = number <= Code.values().length ? Code.values()[number - 1] : Code.INTERNAL;
  }

  public Code code() {
    return code;
  }
}
