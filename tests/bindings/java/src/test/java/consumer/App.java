package consumer;

import static dev.thimble.sample.DigitReader.SIDE;

import dev.thimble.Model;
import dev.thimble.sample.DigitReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;

/** Reads a one as an app would, on a tailored library, and opens the same model by an awkward path and by name. */
public final class App {
  public static void main(String[] arguments) throws IOException {
    int[] pixels = new int[SIDE * SIDE];
    for (int y = 6; y < 26; ++y) Arrays.fill(pixels, y * SIDE + 15, y * SIDE + 18, 0xFF);
    Path model = Files.createTempDirectory(Paths.get(""), "模型 é 🧵").resolve("digits.thimble");
    Files.copy(Paths.get("models/digits.thimble"), model);
    // Windows cannot pass such a path on the command line.
    if (arguments.length != 0) {
      Path library = Files.copy(Paths.get(arguments[0]), model.resolveSibling("thimble.dll"));
      System.setProperty("thimble.library", library.toString());
    }
    try (FileChannel file = FileChannel.open(model); DigitReader reader = new DigitReader(file, 0, file.size());
        Model byPath = Model.open(model); Model embedded = Model.openEmbedded("digits")) {
      if (!byPath.inputs().toString().equals(embedded.inputs().toString())) throw new AssertionError(byPath.inputs());
      System.out.print(reader.read(pixels) + "\n");
    }
  }
}
