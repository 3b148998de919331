package consumer;

import static org.junit.Assert.assertEquals;

import ai.djl.engine.Engine;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Test;

/** Writes pytorch.tsv. It runs only when asked for by name, with the PyTorch engine on the class path. */
public class RecordPyTorch {
  static final Path FILE = Paths.get("src/test/resources/pytorch.tsv");

  /** The case's name, and the type and shape, as the first two columns of a line. */
  static String heading(String name, NDArray array) {
    return name + "\t" + array.getDataType() + " " + array.getShape();
  }

  static double[] values(NDArray array) {
    return Stream.of(array.toArray()).mapToDouble(Number::doubleValue).toArray();
  }

  @Test
  public void record() throws Exception {
    assertEquals("PyTorch", Engine.getDefaultEngineName());
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, Cases.Case> entry : Cases.ALL.entrySet()) {
      try (NDManager manager = NDManager.newBaseManager()) {
        for (NDArray array : entry.getValue().compute(new Cases(manager)).getResourceNDArrays()) {
          Stream<String> numbers = Arrays.stream(values(array)).mapToObj(value -> Float.toString((float) value));
          lines.add(heading(entry.getKey(), array) + "\t" + numbers.collect(Collectors.joining(" ")));
        }
      }
    }
    Files.write(FILE, lines);
  }
}
