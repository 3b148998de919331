package dev.thimble.djl;

import ai.djl.modality.cv.Image;
import java.util.stream.IntStream;

/** For each output along an axis of a picture, the inputs that it mixes and their weights, which add up to one. */
final class Taps {
  final int count;
  /** By tap and then by output. */
  final long[][] places;
  final float[][] weights;

  private final int inputs;
  private final int outputs;
  private final Image.Interpolation interpolation;
  private final double step;
  /** Shrinking widens the filter. */
  private final double stretch;

  Taps(int inputs, int outputs, Image.Interpolation interpolation) {
    this.inputs = inputs;
    this.outputs = outputs;
    this.interpolation = interpolation;
    step = (double) inputs / outputs;
    stretch = Math.max(step, 1);
    count = IntStream.range(0, outputs).map(output -> end(output) - first(output)).max().getAsInt();
    places = new long[count][outputs];
    weights = new float[count][outputs];
    for (int output = 0; output < outputs; ++output) fill(output);
  }

  private void fill(int output) {
    int first = first(output);
    int end = end(output);
    double total = 0;
    for (int input = first; input < end; ++input) total += weight(input, output);
    for (int tap = 0; tap < count; ++tap) {
      places[tap][output] = Math.min(first + tap, end - 1);
      if (first + tap < end) weights[tap][output] = (float) (weight(first + tap, output) / total);
    }
  }

  private int first(int output) {
    if (interpolation == Image.Interpolation.AREA) return (int) ((long) output * inputs / outputs);
    return Math.max((int) (centre(output) - reach() + 0.5), 0);
  }

  private int end(int output) {
    if (interpolation == Image.Interpolation.AREA) return (int) (((output + 1L) * inputs + outputs - 1) / outputs);
    return Math.min((int) (centre(output) + reach() + 0.5), inputs);
  }

  private double centre(int output) {
    return (output + 0.5) * step;
  }

  private double reach() {
    return interpolation == Image.Interpolation.BICUBIC ? 2 * stretch : stretch;
  }

  /** A box, a triangle, or the Catmull-Rom cubic. */
  private double weight(int input, int output) {
    if (interpolation == Image.Interpolation.AREA) return 1;
    double x = Math.abs(input + 0.5 - centre(output)) / stretch;
    if (interpolation == Image.Interpolation.BILINEAR) return Math.max(1 - x, 0);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0);
  }
}
