package dev.thimble.djl;

import dev.thimble.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes a .thimble file of one operator on inputs of any shape, which even a tailored library can open. It is of
 * format version 1, which every later library reads; src/runtime/format.h has the grammar.
 */
final class ProgramWriter {
  private static final byte[] MAGIC = "THIMBLE\u001A".getBytes(StandardCharsets.US_ASCII);
  private static final int VERSION = 1;
  private static final int HEADER_BYTES = 24;

  private final IntStream.Builder description = IntStream.builder();

  private ProgramWriter() {}

  static ByteBuffer write(Operator operator, List<TensorType> inputs, List<TensorType> outputs) {
    int[] words = new ProgramWriter().describe(operator, inputs, outputs);
    ByteBuffer file = ByteBuffer.allocate(HEADER_BYTES + words.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    file.put(MAGIC).putInt(VERSION).putInt(words.length).putLong(file.capacity()).asIntBuffer().put(words);
    file.rewind();
    return file;
  }

  private int[] describe(Operator operator, List<TensorType> inputs, List<TensorType> outputs) {
    int tensors = inputs.size() + outputs.size();
    int[] fed = IntStream.range(0, inputs.size()).toArray();
    int[] made = IntStream.range(inputs.size(), tensors).toArray();
    words(1).text(operator.name);
    // No variables, and one subgraph.
    words(0, 1, tensors);
    inputs.forEach(this::tensor);
    outputs.forEach(this::tensor);
    list(fed);
    // One node, of the first operator, with no name.
    words(1, 0).text("").list(operator.attributes).list(fed).list(made);
    list(made).ports(fed).ports(made);
    return description.build().toArray();
  }

  /** In plain layout, not quantized, and not constant. */
  private void tensor(TensorType type) {
    words(type.ordinal(), 0, 0).list().list().words(0).list();
  }

  /** Each has one name and no rank. */
  private ProgramWriter ports(int[] tensors) {
    words(tensors.length);
    for (int tensor : tensors) words(1).text(Integer.toString(tensor)).words(0).list().list();
    return this;
  }

  private ProgramWriter text(String ascii) {
    int[] padded = new int[ascii.length() / Integer.BYTES + 1];
    for (int at = 0; at < ascii.length(); ++at)
      padded[at / Integer.BYTES] |= ascii.charAt(at) << at % Integer.BYTES * Byte.SIZE;
    return words(ascii.length()).words(padded);
  }

  private ProgramWriter list(int... items) {
    return words(items.length).words(items);
  }

  private ProgramWriter words(int... words) {
    Arrays.stream(words).forEach(description);
    return this;
  }
}
