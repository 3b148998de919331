package dev.thimble.sample;

import dev.thimble.Model;
import dev.thimble.Outputs;
import dev.thimble.Session;
import dev.thimble.Tensor;
import dev.thimble.TensorType;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;

/** Reads a digit from a grey picture. */
public final class DigitReader implements AutoCloseable {
  public static final int SIDE = 32;

  private final Tensor picture = Tensor.allocate(TensorType.FLOAT32, 1, SIDE, SIDE, 1);
  private final Session session;

  /** From where the model lies in the APK. */
  public DigitReader(FileChannel apk, long offset, long length) throws IOException {
    try (Model model = Model.open(apk, offset, length)) {
      session = model.newSession();
    }
  }

  /** The pixels are ARGB, row by row. */
  public int read(int[] pixels) {
    FloatBuffer greys = picture.buffer().asFloatBuffer();
    for (int pixel : pixels) greys.put((pixel & 0xFF) / 255F);
    try (Outputs outputs = session.run(picture)) {
      float[] probabilities = outputs.get(0).toFloatArray();
      int best = 0;
      for (int digit = 1; digit < probabilities.length; ++digit) {
        if (probabilities[digit] > probabilities[best]) best = digit;
      }
      return best;
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
