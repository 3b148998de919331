package dev.thimble;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * Owns a native object, and frees it once it is closed and nothing uses it. One whose Java owner was never closed is
 * closed when the next is made, since Android 8 has no Cleaner.
 */
final class Handle extends PhantomReference<Object> {
  private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();
  /** Each with the buffer that its object reads, or null. */
  private static final Map<Handle, ByteBuffer> LIVE = Collections.synchronizedMap(new HashMap<>());

  private final String kind;
  private final long pointer;
  private final LongConsumer free;
  private int users = 1;
  private boolean isClosed;

  Handle(Object owner, String kind, long pointer, LongConsumer free, ByteBuffer lent) {
    super(owner, FORGOTTEN);
    this.kind = kind;
    this.pointer = pointer;
    this.free = free;
    LIVE.put(this, lent);
    closeForgotten();
  }

  static int count() {
    closeForgotten();
    return LIVE.size();
  }

  /** The pointer, which is valid until {@link #release}. */
  synchronized long acquire() {
    if (isClosed) throw new IllegalStateException("the " + kind + " is closed");
    return acquireIfAlive();
  }

  /** Likewise for one that may be closed, if it is still in use; otherwise 0, which needs no release. */
  synchronized long acquireIfAlive() {
    if (users == 0) return 0;
    ++users;
    return pointer;
  }

  synchronized void release() {
    if (--users != 0) return;
    free.accept(pointer);
    LIVE.remove(this);
  }

  synchronized void close() {
    if (isClosed) return;
    isClosed = true;
    release();
  }

  private static void closeForgotten() {
    for (Reference<?> handle; (handle = FORGOTTEN.poll()) != null;) ((Handle) handle).close();
  }
}
