package consumer;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** The engine gives the types, shapes and values that DJL's PyTorch engine gave. */
@RunWith(Parameterized.class)
public class DjlAnswersTest {
  /** Pictures are truncated to bytes, so the last bit of a float can move them a step. */
  private static final List<String> TRUNCATED = Arrays.asList("resize bytes", "style transfer");

  @Parameterized.Parameter public String name;

  @Parameterized.Parameters(name = "{0}")
  public static Set<String> names() {
    return Cases.ALL.keySet();
  }

  @Test
  public void equalsPyTorch() throws Exception {
    List<String> lines = Files.readAllLines(RecordPyTorch.FILE);
    lines.removeIf(line -> !line.startsWith(name + "\t"));
    try (NDManager manager = NDManager.newBaseManager()) {
      List<NDArray> arrays = Cases.ALL.get(name).compute(new Cases(manager)).getResourceNDArrays();
      assertEquals(lines.size(), arrays.size());
      for (int index = 0; index < arrays.size(); ++index) {
        String[] columns = lines.get(index).split("\t", -1);
        double[] expected =
            Stream.of(columns[2].split(" ")).filter(word -> !word.isEmpty()).mapToDouble(Float::parseFloat).toArray();
        double largest = Arrays.stream(expected).map(Math::abs).max().orElse(0);
        String place = "array " + index;
        assertEquals(place, name + "\t" + columns[1], RecordPyTorch.heading(name, arrays.get(index)));
        assertArrayEquals(
            place, expected, RecordPyTorch.values(arrays.get(index)), TRUNCATED.contains(name) ? 1 : 1e-5 * largest);
      }
    }
  }
}
