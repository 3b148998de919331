package dev.thimble;

/** Facts about the native library. */
public final class Thimble {
  private Thimble() {}

  /** As MAJOR.MINOR.PATCH. */
  public static String version() {
    return Utf8.decode(Native.version());
  }

  /** How many native models and sessions are alive, for finding leaks. */
  public static int liveHandles() {
    return Handle.count();
  }
}
