package consumer;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import dev.thimble.Model;
import dev.thimble.Session;
import dev.thimble.Tensor;
import dev.thimble.Thimble;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.function.ThrowingRunnable;

/** The models that test_java.py lays out, and checks that several tests make. */
final class Support {
  private Support() {}

  /** One of tests/bindings/make_models.cc. */
  static Path path(String name) {
    return Paths.get("models", name + ".thimble");
  }

  static Session session(String name) {
    try (Model model = Model.open(path(name))) {
      return model.newSession();
    }
  }

  static Tensor vector(float... values) {
    return Tensor.of(values, values.length);
  }

  static Tensor scalar(float value) {
    return Tensor.of(new float[] {value});
  }

  static void assertAddsOne(Session session) {
    assertArrayEquals(new float[] {2, 3}, session.run(vector(1, 2)).get(0).toFloatArray(), 0);
  }

  static <T extends Throwable> T assertFails(Class<T> kind, String cause, ThrowingRunnable call) {
    T failure = assertThrows(kind, call);
    assertTrue(failure.getMessage(), failure.getMessage().contains(cause));
    return failure;
  }

  /** Once the sessions that other tests left open are gone. */
  static int settledHandles() throws InterruptedException {
    for (int round = 0; round < 200 && Thimble.liveHandles() != 0; ++round) {
      System.gc();
      Thread.sleep(5);
    }
    return Thimble.liveHandles();
  }
}
