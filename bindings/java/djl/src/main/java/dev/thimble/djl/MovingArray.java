package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDIndex;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Operations that only move elements. */
abstract class MovingArray extends StoredArray {
  MovingArray(NDManager manager, Storage storage, Shape shape, DataType type) {
    super(manager, storage, shape, type);
  }

  @Override
  public NDArray reshape(Shape wanted) {
    long[] dims = wanted.getShape().clone();
    long known = Arrays.stream(dims).filter(dim -> dim != -1).reduce(1, Math::multiplyExact);
    int open = IntStream.range(0, dims.length).filter(axis -> dims[axis] == -1).findFirst().orElse(-1);
    if (open >= 0 && known > 0) dims[open] = size() / known;
    if (Arrays.stream(dims).anyMatch(dim -> dim < 0) || new Shape(dims).size() != size()) {
      throw new IllegalArgumentException("an array of " + shape + " cannot be reshaped to " + wanted);
    }
    return view(dims);
  }

  @Override
  public NDArray flatten() {
    return view(size());
  }

  @Override
  public NDArray flatten(int first, int last) {
    int start = axis(first, rank());
    int end = axis(last, rank()) + 1;
    return reshape(shape.slice(0, start).add(shape.slice(start, end).size()).addAll(shape.slice(end)));
  }

  @Override
  public NDArray expandDims(int axis) {
    int place = axis(axis, rank() + 1);
    return view(shape.slice(0, place).add(1).addAll(shape.slice(place)).getShape());
  }

  /** As in PyTorch, an axis of another size stays. */
  @Override
  public NDArray squeeze(int axis) {
    return isScalar() || shape.get(axis(axis, rank())) != 1 ? view(shape.getShape()) : squeeze(new int[] {axis});
  }

  @Override
  public NDArray squeeze(int[] axes) {
    long[] dims = getShape().getShape().clone();
    for (int axis : axes) {
      if (dims[axis(axis, rank())] != 1)
        throw new IllegalArgumentException("axis " + axis + " of " + shape + " cannot be squeezed");
      dims[axis(axis, rank())] = -1;
    }
    return view(Arrays.stream(dims).filter(dim -> dim >= 0).toArray());
  }

  @Override
  public NDArray transpose() {
    return call(Operator.TRANSPOSE).with(this).run(dataType);
  }

  @Override
  public NDArray transpose(int... axes) {
    return call(Operator.TRANSPOSE).with(this).withVector(axes).run(dataType);
  }

  @Override
  public NDArray swapAxes(int first, int second) {
    return super.swapAxes(axis(first, rank()), axis(second, rank()));
  }

  @Override
  public NDArray broadcast(Shape wanted) {
    NDArray result = call(Operator.BROADCAST).with(this).withVector(wanted.getShape()).run(dataType);
    if (result.getShape().equals(wanted)) return result;
    result.close();
    throw new IllegalArgumentException("an array of " + shape + " cannot be broadcast to " + wanted);
  }

  @Override
  public NDList split(long sections, int axis) {
    long size = getShape().get(axis(axis, rank()));
    if (sections <= 0 || size % sections != 0) {
      throw new IllegalArgumentException("axis " + axis + " of " + shape + " cannot be split into " + sections);
    }
    return split(LongStream.range(1, sections).map(part -> part * (size / sections)).toArray(), axis);
  }

  @Override
  public NDList split(long[] places, int axis) {
    long size = getShape().get(axis(axis, rank()));
    NDList parts = new NDList();
    long begin = 0;
    for (long place : places) {
      parts.add(slice(axis, begin, place));
      begin = place;
    }
    parts.add(slice(axis, begin, size));
    return parts;
  }

  @Override
  public NDArray flip(int... axes) {
    return call(Operator.SLICE)
        .with(this)
        .withVector(filled(axes.length, -1))
        .withVector(filled(axes.length, Integer.MIN_VALUE))
        .withVector(filled(axes.length, -1))
        .withVector(axes)
        .run(dataType);
  }

  @Override
  public NDArray rotate90(int times, int[] axes) {
    if (axes.length != 2) throw new IllegalArgumentException("rotate90 takes two axes");
    int turns = Math.floorMod(times, 4);
    if (turns % 2 == 0) return turns == 0 ? duplicate() : flip(axes);
    return scoped(() -> flip(axes[turns == 1 ? 1 : 0]).swapAxes(axes[0], axes[1]));
  }

  /** The amounts come in pairs, from the last axis back. */
  @Override
  public NDArray pad(Shape padding, double value) {
    if (padding.dimension() % 2 != 0 || padding.dimension() > 2 * rank()) {
      throw new IllegalArgumentException("an array of " + shape + " cannot be padded by " + padding);
    }
    long[] amounts = new long[2 * rank()];
    for (int at = 0; at < padding.dimension(); ++at) amounts[2 * (rank() - 1 - at / 2) + at % 2] = padding.get(at);
    return scoped(()
                      -> call(Operator.PAD)
                          .with(this)
                          .with(manager.create(amounts, new Shape(rank(), 2)))
                          .with(manager.create(value), dataType)
                          .run(dataType));
  }

  @Override
  public NDArray tile(long times) {
    return tile(filled(Math.max(rank(), 1), times));
  }

  @Override
  public NDArray tile(int axis, long times) {
    return tile(onAxis(axis, times));
  }

  @Override
  public NDArray tile(long[] times) {
    return replicate(times, true);
  }

  @Override
  public NDArray tile(Shape wanted) {
    return tile(timesToReach(wanted));
  }

  @Override
  public NDArray repeat(long times) {
    return repeat(filled(Math.max(rank(), 1), times));
  }

  @Override
  public NDArray repeat(int axis, long times) {
    return repeat(onAxis(axis, times));
  }

  @Override
  public NDArray repeat(long[] times) {
    return replicate(times, false);
  }

  @Override
  public NDArray repeat(Shape wanted) {
    return repeat(timesToReach(wanted));
  }

  @Override
  public NDArray gather(NDArray index, int axis) {
    return call(Operator.gatherElements(axis)).with(this).with(index, DataType.INT64).run(dataType);
  }

  @Override
  public NDArray take(NDManager owner, NDArray index) {
    return handOver(owner, scoped(() -> select(flatten(), index, 0)));
  }

  @Override
  public NDArray nonzero() {
    return call(Operator.NON_ZERO).with(this).run(DataType.INT64);
  }

  @Override
  public NDArray booleanMask(NDArray mask, int axis) {
    int first = axis(axis, rank());
    int end = first + mask.getShape().dimension();
    if (end > rank() || !shape.slice(first, end).equals(mask.getShape())) {
      throw new IllegalArgumentException(
          "a mask of " + mask.getShape() + " does not fit axis " + axis + " of " + shape);
    }
    return scoped(() -> select(flatten(first, end - 1), mask.flatten().nonzero().flatten(), first));
  }

  @Override
  public NDArray get(NDIndex index) {
    return scoped(() -> Indexing.get(this, index));
  }

  @Override
  public NDArray get(NDManager owner, NDIndex index) {
    return handOver(owner, get(index));
  }

  @Override
  public void set(NDIndex index, NDArray value) {
    intern(scoped(() -> Indexing.set(this, index, value)));
  }

  @Override
  public void set(NDIndex index, Number value) {
    intern(scoped(() -> Indexing.set(this, index, manager.create(value))));
  }

  @Override
  public void set(NDIndex index, Function<NDArray, NDArray> function) {
    try (NDArray part = get(index)) {
      set(index, function.apply(part));
    }
  }

  @Override
  public void set(NDArray index, Number value) {
    set(new NDIndex("{}", index), value);
  }

  @Override
  public void setScalar(NDIndex index, Number value) {
    try (NDArray part = get(index)) {
      if (part.size() != 1)
        throw new IllegalArgumentException("the index picks " + part.getShape() + ", not one element");
    }
    set(index, value);
  }

  /** The slices at these places along an axis. */
  static NDArray select(NDArray array, NDArray places, int axis) {
    return new Call(array.getManager(), Operator.gather(axis))
        .with(array)
        .with(places, DataType.INT64)
        .run(array.getDataType());
  }

  private NDArray slice(int axis, long begin, long end) {
    if (begin == 0 && end == shape.get(axis(axis, rank()))) return view(shape.getShape());
    return call(Operator.SLICE)
        .with(this)
        .withVector(begin)
        .withVector(end)
        .withVector(1)
        .withVector(axis)
        .run(dataType);
  }

  /** Copies each of the last axes whole, or else each of its elements. */
  private NDArray replicate(long[] times, boolean isWhole) {
    return scoped(() -> {
      NDArray result = view(new Shape(filled(Math.max(times.length - rank(), 0), 1)).addAll(shape).getShape());
      for (int at = 0; at < times.length; ++at) {
        if (times[at] == 1) continue;
        int axis = result.getShape().dimension() - times.length + at;
        long size = result.getShape().get(axis);
        long count = times[at];
        if (count < 0) throw new IllegalArgumentException("an array cannot be repeated " + count + " times");
        long[] places =
            LongStream.range(0, size * count).map(place -> isWhole ? place % size : place / count).toArray();
        result = select(result, manager.create(places), axis);
      }
      return result;
    });
  }

  private long[] onAxis(int axis, long times) {
    long[] all = filled(rank(), 1);
    all[axis(axis, rank())] = times;
    return all;
  }

  private long[] timesToReach(Shape wanted) {
    long[] times = new long[wanted.dimension()];
    for (int at = 0; at < times.length; ++at) {
      long size = shape.get(axis(at - times.length, rank()));
      if (size == 0 || wanted.get(at) % size != 0)
        throw new IllegalArgumentException(wanted + " is not a multiple of " + shape);
      times[at] = wanted.get(at) / size;
    }
    return times;
  }

  private static NDArray handOver(NDManager owner, NDArray array) {
    array.attach(owner);
    return array;
  }

  private static long[] filled(int count, long value) {
    return LongStream.generate(() -> value).limit(count).toArray();
  }
}
