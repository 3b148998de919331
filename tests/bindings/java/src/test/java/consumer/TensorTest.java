package consumer;

import static consumer.Support.assertFails;
import static consumer.Support.session;
import static consumer.Support.vector;
import static dev.thimble.TensorType.FLOAT32;
import static dev.thimble.TensorType.STRING;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import dev.thimble.Session;
import dev.thimble.Tensor;
import dev.thimble.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.Test;

/** Tensors of every type, through a model that gives each input twice over. */
public class TensorTest {
  private static Tensor twice(Tensor input) {
    Tensor[] inputs = Stream.of(TensorType.values())
                          .map(type -> type == STRING ? Tensor.of(new String[0], 0) : Tensor.allocate(type, 0))
                          .toArray(Tensor[] ::new);
    inputs[input.type().ordinal()] = input;
    try (Session session = session("types")) {
      return session.run(inputs).get(input.type().name().toLowerCase(Locale.ROOT) + "_twice");
    }
  }

  @Test
  public void everyTypeKeepsItsBytes() {
    for (TensorType type : TensorType.values()) {
      if (type == STRING) continue;
      byte[] bytes = new byte[3 * type.bytes()];
      new Random(0).nextBytes(bytes);
      if (type == TensorType.BOOL) bytes = new byte[] {1, 0, 1};
      Tensor output = twice(Tensor.copyOf(type, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()), 3));
      assertEquals(type + "[6]", output.toString());
      assertEquals(
          ByteBuffer.wrap(ByteBuffer.allocate(2 * bytes.length).put(bytes).put(bytes).array()), output.buffer());
    }
  }

  @Test
  public void arraysComeBack() {
    assertArrayEquals(new float[] {0.5F, 0.5F}, twice(vector(0.5F)).toFloatArray(), 0);
    assertArrayEquals(new double[] {0.1, 0.1}, twice(Tensor.of(new double[] {0.1}, 1)).toDoubleArray(), 0);
    assertArrayEquals(new byte[] {-3, -3}, twice(Tensor.of(new byte[] {-3}, 1)).toByteArray());
    assertArrayEquals(new short[] {-300, -300}, twice(Tensor.of(new short[] {-300}, 1)).toShortArray());
    assertArrayEquals(new int[] {1 << 30, 1 << 30}, twice(Tensor.of(new int[] {1 << 30}, 1)).toIntArray());
    assertArrayEquals(new long[] {1L << 60, 1L << 60}, twice(Tensor.of(new long[] {1L << 60}, 1)).toLongArray());
    assertArrayEquals(
        new boolean[] {true, false, true, false}, twice(Tensor.of(new boolean[] {true, false}, 2)).toBooleanArray());
  }

  @Test
  public void stringsAreUtf8OrAnyBytes() {
    Tensor texts = twice(Tensor.of(new String[] {"", "🧵\0é"}, 2));
    assertArrayEquals(new String[] {"", "🧵\0é", "", "🧵\0é"}, texts.toStringArray());
    assertArrayEquals(new byte[] {-16, -97, -89, -75, 0, -61, -87}, texts.toByteStrings()[1]);
    assertArrayEquals(new byte[][] {{-1, 0}, {-1, 0}}, twice(Tensor.of(new byte[][] {{-1, 0}}, 1)).toByteStrings());
  }

  @Test
  public void aDirectBufferIsSharedBothWays() {
    ByteBuffer both = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder());
    both.limit(8);
    Tensor[] inputs = {Tensor.wrap(FLOAT32, both, 2)};
    both.limit(16).position(8);
    Tensor output = Tensor.wrap(FLOAT32, both, 2);
    try (Session session = session("add_one")) {
      both.putFloat(4, 41);
      session.runInto(inputs, output);
      assertEquals(42, both.getFloat(12), 0);
      session.runInto(new Tensor[] {output}, output);
      assertArrayEquals(new float[] {2, 43}, output.toFloatArray(), 0);
    }
  }

  @Test
  public void memoryThatIsUsedAgainStartsAsZeros() {
    vector(1, 2, 3).close();
    assertArrayEquals(new float[3], Tensor.allocate(FLOAT32, 3).toFloatArray(), 0);
  }

  @Test
  public void refusesWhatWouldBeMisread() {
    Class<IllegalArgumentException> wrong = IllegalArgumentException.class;
    assertFails(wrong, "nativeOrder", () -> Tensor.wrap(FLOAT32, ByteBuffer.allocateDirect(4), 1));
    assertFails(wrong, "not direct", () -> Tensor.wrap(TensorType.UINT8, ByteBuffer.allocate(4), 4));
    assertFails(wrong, "takes 5 bytes, but 4", () -> Tensor.wrap(TensorType.UINT8, ByteBuffer.allocateDirect(4), 5));
    assertFails(wrong, "takes 6 values, but 5", () -> Tensor.of(new float[5], 2, 3));
    assertFails(wrong, "negative", () -> Tensor.of(new float[1], -1, -1));
    assertFails(wrong, "2 GB", () -> Tensor.allocate(FLOAT32, 1L << 32, 1L << 32));
    assertFails(wrong, "2 GB", () -> Tensor.allocate(FLOAT32, 1 << 29));
    assertFails(wrong, "no buffer", () -> Tensor.wrap(STRING, ByteBuffer.allocateDirect(16), 1));
    assertFails(wrong, "no buffer", () -> Tensor.of(new String[] {"a"}).buffer());
    assertFails(IllegalStateException.class, "is FLOAT32", () -> vector(1).toIntArray());
  }
}
