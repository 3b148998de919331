package consumer;

import static consumer.Support.assertAddsOne;
import static consumer.Support.assertFails;
import static consumer.Support.path;
import static consumer.Support.scalar;
import static consumer.Support.session;
import static consumer.Support.settledHandles;
import static consumer.Support.vector;
import static dev.thimble.TensorType.FLOAT32;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import dev.thimble.Model;
import dev.thimble.Outputs;
import dev.thimble.Session;
import dev.thimble.Tensor;
import dev.thimble.Thimble;
import dev.thimble.ThimbleException;
import dev.thimble.ThimbleException.Code;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.Test;

/** Runs, their results, and closing at awkward times. */
public class SessionTest {
  @Test
  public void laterRunsAndClosingLeaveResultsAlone() {
    Session session = session("add_one");
    Tensor first = session.run(Collections.singletonMap("入力", vector(1))).get("出力");
    ByteBuffer view = session.run(vector(2)).get(0).buffer();
    assertEquals(1 << 20, session.run(Tensor.allocate(FLOAT32, 1 << 20)).get(0).size());
    session.close();
    System.gc();
    assertArrayEquals(new float[] {2}, first.toFloatArray(), 0);
    assertEquals(3, view.getFloat(0), 0);
  }

  @Test
  public void closedOutputsGiveTheirMemoryToTheNextRun() {
    try (Session session = session("add_one")) {
      Tensor input = vector(7);
      ByteBuffer stale;
      try (Outputs outputs = session.run(vector(1))) {
        stale = outputs.get(0).buffer();
      }
      session.run(input);
      assertEquals(8, stale.getFloat(0), 0);
    }
  }

  @Test
  public void shapesMayDependOnData() {
    try (Session session = session("nonzero")) {
      Tensor two = session.run(vector(0, 5, 6)).get(0);
      assertArrayEquals(new long[] {0, 1}, session.run(vector(0, 0, 0)).get(0).shape());
      assertArrayEquals(new long[] {1, 2}, two.toLongArray());
      session.runInto(new Tensor[] {vector(1, 0, 1)}, two);
      assertArrayEquals(new long[] {0, 2}, two.toLongArray());
      assertFails(
          IllegalArgumentException.class, "is [3, 1], but", () -> session.runInto(new Tensor[] {vector(1, 1, 1)}, two));
    }
  }

  @Test
  public void stateLastsUntilReset() {
    try (Session session = session("counter")) {
      session.run(scalar(2));
      assertEquals(5, session.run(scalar(3)).get(0).toFloatArray()[0], 0);
      session.reset();
      assertEquals(3, session.run(scalar(3)).get(0).toFloatArray()[0], 0);
    }
  }

  @Test
  public void wrongCallsNameTheirCauseAndSpoilNothing() {
    try (Session session = session("add_one")) {
      Tensor[] inputs = {vector(1)};
      assertFails(ThimbleException.class, "the type is int32", () -> session.run(Tensor.of(new int[1], 1)));
      assertFails(ThimbleException.class, "the rank is 20", () -> session.run(Tensor.allocate(FLOAT32, new long[20])));
      assertFails(IllegalArgumentException.class, "0 inputs", session::run);
      assertFails(IllegalArgumentException.class, "\"x\" is missing", () -> session.run(Collections.emptyMap()));
      assertFails(IllegalArgumentException.class, "is [1], but", () -> session.runInto(inputs, vector(1, 2)));
      assertFails(IllegalArgumentException.class, "INT32", () -> session.runInto(inputs, Tensor.of(new int[1], 1)));
      Tensor readOnly = Tensor.wrap(FLOAT32, vector(1).buffer().asReadOnlyBuffer().order(ByteOrder.nativeOrder()), 1);
      assertFails(IllegalArgumentException.class, "read-only", () -> session.runInto(inputs, readOnly));
      assertAddsOne(session);
    }
  }

  @Test
  public void useAfterCloseThrows() {
    Model model = Model.open(path("add_one"));
    Session session = model.newSession();
    model.close();
    model.close();
    assertFails(IllegalStateException.class, "model is closed", model::newSession);
    Outputs outputs = session.run(vector(1));
    outputs.close();
    assertFails(IllegalStateException.class, "tensor is closed", outputs.get(0)::toFloatArray);
    assertFails(IllegalStateException.class, "tensor is closed", () -> session.run(outputs.get(0)));
    session.close();
    session.close();
    session.cancel();
    assertFails(IllegalStateException.class, "session is closed", () -> session.run(vector(1)));
    assertFails(IllegalStateException.class, "session is closed", session::reset);
    assertFails(IllegalStateException.class, "model is closed", () -> model.inputIndex("入力"));
  }

  @Test(timeout = 60_000)
  public void cancelEndsARun() {
    try (Session session = session("endless")) {
      CompletableFuture<Code> run = CompletableFuture.supplyAsync(
          () -> assertThrows(ThimbleException.class, () -> session.run(scalar(1))).code());
      while (!run.isDone()) session.cancel();
      assertEquals(Code.CANCELLED, run.join());
      assertEquals(0, session.run(scalar(0.5F)).get(0).toFloatArray()[0], 0);
    }
  }

  @Test(timeout = 60_000)
  public void closingDuringARunEndsItAndFreesAll() throws InterruptedException {
    assertEquals(0, settledHandles());
    for (int round = 0; round < 200; ++round) {
      Session session = session("endless");
      CompletableFuture<String> run = CompletableFuture.supplyAsync(
          () -> assertThrows(RuntimeException.class, () -> session.run(scalar(1))).getMessage());
      Thread.sleep(round % 3);
      session.close();
      assertEquals(0, Thimble.liveHandles());
      assertTrue(run.join(), run.join().matches(".*(cancelled|closed).*"));
    }
  }

  @Test
  public void threadsTakeTurnsWhileTheCollectorRuns() {
    try (Session session = session("add_one")) {
      IntStream.range(0, 10_000).parallel().forEach(number -> {
        if (number % 500 == 0) System.gc();
        try (Outputs outputs = session.run(vector(number, -number))) {
          assertArrayEquals(new float[] {number + 1, 1 - number}, outputs.get(0).toFloatArray(), 0);
        }
      });
    }
  }

  @Test
  public void whatIsNeverClosedIsFreed() throws InterruptedException {
    Session session = Model.open(path("add_one")).newSession();
    assertTrue(Thimble.liveHandles() >= 2);
    assertAddsOne(session);
    session = null;
    assertEquals(0, settledHandles());
  }
}
