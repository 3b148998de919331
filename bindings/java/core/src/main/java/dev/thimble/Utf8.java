package dev.thimble;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;

/** Text for the C ABI. JNI's own strings are not UTF-8: they spell NUL and characters past U+FFFF in other ways. */
final class Utf8 {
  private Utf8() {}

  static String decode(ByteBuffer bytes) {
    return UTF_8.decode(bytes).toString();
  }

  static byte[] encode(String text) {
    try {
      ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return bytes;
    } catch (CharacterCodingException cause) {
      throw new IllegalArgumentException("\"" + text + "\" has half of a surrogate pair, so it is not text", cause);
    }
  }

  /** A {@code const char*}; null for null. */
  static ByteBuffer name(String text) {
    if (text == null) return null;
    byte[] bytes = encodeName(text);
    return ByteBuffer.allocateDirect(bytes.length + 1).put(bytes);
  }

  /** A {@code const char**}. */
  static ByteBuffer names(String[] texts) {
    if (texts.length == 0) return null;
    byte[][] encoded = new byte[texts.length][];
    for (int index = 0; index < texts.length; ++index) encoded[index] = encodeName(texts[index]);
    return StringTable.write(encoded, false).buffer;
  }

  private static byte[] encodeName(String text) {
    if (text.indexOf('\0') >= 0) throw new IllegalArgumentException("a name or path cannot hold a NUL");
    return encode(text);
  }
}
