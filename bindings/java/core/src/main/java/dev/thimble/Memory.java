package dev.thimble;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A direct buffer and its address. Only the garbage collector ever frees one, so no view of it can dangle. A new buffer
 * costs time in proportion to its size, so those of closed tensors are used again until the collector takes them.
 */
final class Memory {
  private static final int ALIGNMENT = 64;
  private static final int MAX_BYTES = Integer.MAX_VALUE - ALIGNMENT;
  /** By the number of leading zeros in their capacity. */
  private static final List<ArrayDeque<WeakReference<Memory>>> SPARES =
      Stream.generate(ArrayDeque<WeakReference<Memory>>::new).limit(Integer.SIZE + 1).collect(Collectors.toList());

  final ByteBuffer buffer;
  final long address;
  /** Null unless it may be used again. */
  private WeakReference<Memory> spare;

  private Memory(ByteBuffer buffer) {
    this.buffer = buffer;
    address = Native.address(buffer);
  }

  /** What remains of a direct buffer. */
  static Memory borrow(ByteBuffer buffer) {
    return new Memory(buffer.slice());
  }

  /** Zeroed, and never used again. */
  static Memory allocate(int bytes) {
    ByteBuffer whole = ByteBuffer.allocateDirect(checkSize(bytes) + ALIGNMENT);
    int start = (int) -Native.address(whole) & (ALIGNMENT - 1);
    whole.position(start).limit(start + bytes);
    return borrow(whole);
  }

  /** With any contents. */
  static Memory reuse(int bytes) {
    ArrayDeque<WeakReference<Memory>> spares = sparesOfSize(bytes);
    synchronized (spares) {
      while (!spares.isEmpty()) {
        Memory memory = spares.pop().get();
        if (memory != null && memory.buffer.capacity() >= bytes) return memory;
      }
    }
    Memory memory = allocate(bytes);
    memory.spare = new WeakReference<>(memory);
    return memory;
  }

  static int checkSize(long bytes) {
    if (bytes > MAX_BYTES) throw new IllegalArgumentException(bytes + " bytes are past the 2 GB of a Java buffer");
    return (int) bytes;
  }

  /** Call once, when its tensor is closed. */
  void release() {
    if (spare == null) return;
    ArrayDeque<WeakReference<Memory>> spares = sparesOfSize(buffer.capacity());
    synchronized (spares) {
      spares.push(spare);
    }
  }

  ByteBuffer view(int bytes) {
    ByteBuffer view = buffer.duplicate();
    view.limit(bytes);
    return view.slice().order(ByteOrder.nativeOrder());
  }

  private static ArrayDeque<WeakReference<Memory>> sparesOfSize(int bytes) {
    return SPARES.get(Integer.numberOfLeadingZeros(bytes));
  }
}
