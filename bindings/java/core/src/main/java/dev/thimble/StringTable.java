package dev.thimble;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Arrays of strings as C has them. */
final class StringTable {
  private StringTable() {}

  /** Pointers, each with a size if they are to be thimble_strings, and then the bytes that they point to. */
  static Memory write(byte[][] strings, boolean hasSizes) {
    long tableBytes = (long) strings.length * Native.POINTER_BYTES * (hasSizes ? 2 : 1);
    long bytes = tableBytes;
    for (byte[] string : strings) bytes += string.length + 1L;
    Memory memory = Memory.allocate(Memory.checkSize(bytes));
    ByteBuffer table = memory.view((int) bytes);
    ByteBuffer letters = table.duplicate();
    letters.position((int) tableBytes);
    for (byte[] string : strings) {
      putWord(table, memory.address + letters.position());
      if (hasSizes) putWord(table, string.length);
      letters.put(string).put((byte) 0);
    }
    return memory;
  }

  /** Copies thimble_strings. */
  static byte[][] read(ByteBuffer table, int count) {
    table.order(ByteOrder.nativeOrder());
    byte[][] strings = new byte[count][];
    for (int index = 0; index < count; ++index) {
      long address = getWord(table);
      strings[index] = new byte[Memory.checkSize(getWord(table))];
      if (strings[index].length != 0) Native.view(address, strings[index].length).get(strings[index]);
    }
    return strings;
  }

  private static void putWord(ByteBuffer buffer, long word) {
    if (Native.POINTER_BYTES == Long.BYTES) {
      buffer.putLong(word);
    } else {
      buffer.putInt((int) word);
    }
  }

  private static long getWord(ByteBuffer buffer) {
    return Native.POINTER_BYTES == Long.BYTES ? buffer.getLong() : Integer.toUnsignedLong(buffer.getInt());
  }
}
