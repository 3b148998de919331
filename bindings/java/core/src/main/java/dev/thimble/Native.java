package dev.thimble;

import java.nio.ByteBuffer;
import java.util.logging.Logger;

/**
 * The C ABI, as jni/native.cc gives it. Buffers are direct, and text in them is UTF-8 with a NUL. A method that can
 * fail returns a status for {@link #check}, and writes what else it has to say to {@code results}.
 */
final class Native {
  static {
    Library.load();
  }

  static final int POINTER_BYTES = pointerBytes();
  /** Room for any method's fields and dimensions. */
  static final int MAX_RESULTS = 16;

  private Native() {}

  static void check(long status) {
    if (status == 0) return;
    try {
      throw new ThimbleException(statusCode(status), Utf8.decode(statusMessage(status)));
    } finally {
      freeStatus(status);
    }
  }

  /** The library calls this. */
  static void warn(long message) {
    Logger.getLogger("dev.thimble").warning(Utf8.decode(viewText(message)));
  }

  static native ByteBuffer version();

  private static native int pointerBytes();

  static native long address(ByteBuffer buffer);

  /** A view keeps nothing alive, so it must never reach the user. */
  static native ByteBuffer view(long address, int bytes);

  static native ByteBuffer viewText(long address);

  private static native int statusCode(long status);

  private static native ByteBuffer statusMessage(long status);

  static native void freeStatus(long status);

  /** Null if there is none. */
  static native ByteBuffer embeddedModel(ByteBuffer name);

  /** From {@code data} if the path is null. Results: the model, and how many inputs and outputs it has. */
  static native long openModel(ByteBuffer path, ByteBuffer data, int bytes, ByteBuffer signature, ByteBuffer inputs,
      int inputCount, ByteBuffer outputs, int outputCount, long[] results);

  static native void freeModel(long model);

  /** Results: the name, type, bits of the scale, zero point, aliases, their count, rank and dimensions. */
  static native long describe(long model, boolean isInput, int index, long[] results);

  /** One of an array of texts. */
  static native ByteBuffer viewName(long names, int index);

  /** Results: the index. */
  static native long find(long model, boolean isInput, ByteBuffer name, long[] results);

  /** Results: the session. */
  static native long createSession(long model, ByteBuffer backends, int threads, ByteBuffer maxIsa,
      ByteBuffer backendPath, ByteBuffer cacheDir, boolean fp16, int tuning, long memoryLimit, long[] results);

  static native void freeSession(long session);

  static native long setInput(long session, int index, int type, long[] shape, int rank, long data, int bytes);

  static native long bindOutput(long session, int index, long data, int bytes);

  /** Results: the data, rank and dimensions. */
  static native long output(long session, int index, long[] results);

  static native long plan(long session);

  static native long run(long session);

  static native void cancel(long session);

  static native long reset(long session);
}
