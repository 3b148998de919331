package dev.thimble;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;

/** Finds the native library: the one that the user names, else the jar's, else the app's or the system's. */
final class Library {
  private static final String PROPERTY = "thimble.library";

  private Library() {}

  static void load() {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    try {
      loadFor(platform);
      // A library with no JNI inside loads too.
      Native.version();
    } catch (IOException | UnsatisfiedLinkError cause) {
      Error error = new UnsatisfiedLinkError("Thimble's native library for " + platform + " did not load: "
          + cause.getMessage() + ". Set -D" + PROPERTY + " to a libthimble_jni, or to one from `thimble tailor --jni`");
      error.initCause(cause);
      throw error;
    }
  }

  private static void loadFor(String platform) throws IOException {
    String chosen = System.getProperty(PROPERTY);
    if (chosen != null) {
      loadFile(new File(chosen).getAbsoluteFile());
      return;
    }
    String name = System.mapLibraryName("thimble_jni");
    try (InputStream packed = Library.class.getResourceAsStream("/dev/thimble/native/" + platform + "/" + name)) {
      if (packed == null) {
        System.loadLibrary("thimble");
      } else {
        loadCopy(packed, name);
      }
    }
  }

  private static void loadFile(File file) throws IOException {
    // On Windows, a JVM hands the path to the loader in the legacy code page.
    if (File.separatorChar == '/' || StandardCharsets.US_ASCII.newEncoder().canEncode(file.getPath())) {
      System.load(file.getPath());
      return;
    }
    try (InputStream bytes = new FileInputStream(file)) {
      loadCopy(bytes, "thimble.dll");
    }
  }

  private static void loadCopy(InputStream packed, String name) throws IOException {
    File copy = Files.createTempFile(null, name).toFile();
    try {
      // Writing in place keeps the file private to this user.
      try (OutputStream out = new FileOutputStream(copy)) {
        byte[] block = new byte[1 << 16];
        for (int count; (count = packed.read(block)) >= 0;) out.write(block, 0, count);
      }
      System.load(copy.getAbsolutePath());
    } finally {
      if (!copy.delete()) copy.deleteOnExit();
    }
  }
}
