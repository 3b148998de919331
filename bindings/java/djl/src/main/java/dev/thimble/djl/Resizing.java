package dev.thimble.djl;

import ai.djl.modality.cv.Image;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;

/**
 * Resizes pictures as DJL's PyTorch engine does, so that a model sees what it saw there: with antialiasing on desktops,
 * and without it on Android. Callers close the arrays that are made on the way.
 */
final class Resizing {
  private static final int HEIGHT = 1;
  private static final int WIDTH = 2;
  private static final int CHANNELS = 3;

  private Resizing() {}

  /** Of [height, width, channels], or a batch of those. The type stays. */
  static NDArray resize(NDArray pictures, int width, int height, Image.Interpolation interpolation) {
    int rank = pictures.getShape().dimension();
    if (rank < 3 || rank > 4 || pictures.isEmpty() || width <= 0 || height <= 0) {
      throw new IllegalArgumentException(
          "an array of " + pictures.getShape() + " cannot be resized to " + width + " by " + height);
    }
    NDArray batch = rank == 3 ? pictures.expandDims(0) : pictures;
    NDArray resized;
    if (interpolation == Image.Interpolation.AREA || (interpolation != Image.Interpolation.NEAREST && antialiases())) {
      resized = filter(filter(batch, HEIGHT, height, interpolation), WIDTH, width, interpolation);
    } else {
      Operator operator = Operator.resize(Operator.Resize.valueOf(interpolation.name()));
      resized = new Call(batch.getManager(), operator)
                    .with(batch, DataType.FLOAT32)
                    .withVector(height, width)
                    .run(DataType.FLOAT32);
    }
    return (rank == 3 ? resized.squeeze(0) : resized).toType(pictures.getDataType(), false);
  }

  private static boolean antialiases() {
    boolean isAndroid = "Dalvik".equals(System.getProperty("java.vm.name"));
    return Boolean.parseBoolean(System.getProperty("thimble.djl.antialias", String.valueOf(!isAndroid)));
  }

  /** Adds up one tap at a time, so that nothing is larger than the result. */
  private static NDArray filter(NDArray batch, int axis, int size, Image.Interpolation interpolation) {
    Taps taps = new Taps((int) batch.getShape().get(axis), size, interpolation);
    NDArray sum = weigh(batch, axis, taps, 0);
    for (int tap = 1; tap < taps.count; ++tap) {
      try (NDArray term = weigh(batch, axis, taps, tap)) {
        sum.addi(term);
      }
    }
    return sum;
  }

  private static NDArray weigh(NDArray batch, int axis, Taps taps, int tap) {
    NDManager manager = batch.getManager();
    int size = taps.places[tap].length;
    // With a weight for each channel, whole rows multiply at once.
    int copies = axis == WIDTH ? (int) batch.getShape().get(CHANNELS) : 1;
    float[] weights = new float[size * copies];
    for (int at = 0; at < weights.length; ++at) weights[at] = taps.weights[tap][at / copies];
    Shape shape = axis == WIDTH ? new Shape(size, copies) : new Shape(size, 1, 1);
    return StoredArray.scoped(()
                                  -> MovingArray.select(batch, manager.create(taps.places[tap]), axis)
                                      .toType(DataType.FLOAT32, false)
                                      .mul(manager.create(weights, shape)));
  }
}
