import dev.thimble.Model;
import dev.thimble.Outputs;
import dev.thimble.Session;
import dev.thimble.Tensor;
import java.util.Arrays;

/** Prints the nanoseconds that one call takes from Java. Arguments: the model, and the length of its input. */
public final class Call {
  private static final long WARM_UP_NANOS = 1_000_000_000;
  private static final int ROUNDS = 200;
  private static final int CALLS = 1000;

  public static void main(String[] arguments) {
    float[] ones = new float[Integer.parseInt(arguments[1])];
    Arrays.fill(ones, 1);
    try (Model model = Model.open(arguments[0]); Session session = model.newSession()) {
      Tensor input = Tensor.of(ones, ones.length);
      for (long spent = 0; spent < WARM_UP_NANOS;) spent += timeRound(session, input);
      long fastest = Long.MAX_VALUE;
      for (int round = 0; round < ROUNDS; ++round) fastest = Math.min(fastest, timeRound(session, input));
      System.out.println((double) fastest / CALLS);
    }
  }

  private static long timeRound(Session session, Tensor input) {
    float sum = 0;
    long start = System.nanoTime();
    for (int call = 0; call < CALLS; ++call) {
      try (Outputs outputs = session.run(input)) {
        sum += outputs.get(0).buffer().getFloat(0);
      }
    }
    long nanos = System.nanoTime() - start;
    if (sum != 2 * CALLS) throw new AssertionError("the outputs add up to " + sum);
    return nanos;
  }
}
