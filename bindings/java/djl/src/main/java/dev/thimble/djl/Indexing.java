package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDIndex;
import ai.djl.ndarray.index.dim.NDIndexAll;
import ai.djl.ndarray.index.dim.NDIndexBooleans;
import ai.djl.ndarray.index.dim.NDIndexElement;
import ai.djl.ndarray.index.dim.NDIndexFixed;
import ai.djl.ndarray.index.dim.NDIndexNull;
import ai.djl.ndarray.index.dim.NDIndexSlice;
import ai.djl.ndarray.index.dim.NDIndexTake;
import ai.djl.ndarray.types.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Reads and writes what an NDIndex picks. Callers close the arrays that are made on the way. */
final class Indexing {
  private final Shape shape;
  private final long[] begin;
  private final long[] end;
  private final long[] step;
  /** The axis of the array that the next element is for. */
  private int axis;
  /** For each axis of the result, the array's that it comes from, or -1 for a new one. */
  private final List<Integer> sources = new ArrayList<>();
  /** The index's one array, of places or of bools, if it has one, and the axis of the result where it applies. */
  private NDArray picker;
  private int pickedAxis;

  private Indexing(Shape shape) {
    this.shape = shape;
    begin = new long[shape.dimension()];
    end = shape.getShape().clone();
    step = new long[shape.dimension()];
    Arrays.fill(step, 1);
  }

  static NDArray get(NDArray array, NDIndex index) {
    Indexing indexing = new Indexing(array.getShape());
    List<NDIndexElement> elements = index.getIndices();
    int rest = array.getShape().dimension() - elements.stream().mapToInt(Indexing::countAxes).sum();
    if (rest < 0) throw new IllegalArgumentException("the index has too many axes for " + array.getShape());
    int ellipsis = index.getEllipsisIndex() < 0 ? elements.size() : index.getEllipsisIndex();
    elements.subList(0, ellipsis).forEach(indexing::read);
    indexing.keep(rest);
    elements.subList(ellipsis, elements.size()).forEach(indexing::read);
    return indexing.apply(array);
  }

  /** A changed copy. Reading the same index from an array of positions tells where the values go. */
  static NDArray set(NDArray array, NDIndex index, NDArray values) {
    NDManager manager = array.getManager();
    NDArray places = get(manager.create(IntStream.range(0, (int) array.size()).toArray(), array.getShape()), index);
    return new Call(manager, Operator.SCATTER)
        .with(array.flatten())
        .with(places.reshape(places.size(), 1))
        .with(values.broadcast(places.getShape()).flatten(), array.getDataType())
        .run(array.getDataType())
        .reshape(array.getShape());
  }

  private static int countAxes(NDIndexElement element) {
    if (element instanceof NDIndexBooleans) return ((NDIndexBooleans) element).getIndex().getShape().dimension();
    return element instanceof NDIndexNull ? 0 : 1;
  }

  private void read(NDIndexElement element) {
    if (element instanceof NDIndexFixed) {
      fix(((NDIndexFixed) element).getIndex());
      return;
    }
    if (element instanceof NDIndexSlice) {
      slice((NDIndexSlice) element);
    } else if (element instanceof NDIndexNull) {
      sources.add(-1);
    } else if (element instanceof NDIndexTake) {
      pick(((NDIndexTake) element).getIndex());
    } else if (element instanceof NDIndexBooleans) {
      pick(((NDIndexBooleans) element).getIndex());
    } else if (!(element instanceof NDIndexAll)) {
      throw ThimbleEngine.refusal(element.getClass().getSimpleName() + " in an index");
    }
    keep(countAxes(element));
  }

  private void fix(long place) {
    long size = shape.get(axis);
    if (place < -size || place >= size)
      throw new IndexOutOfBoundsException("axis " + axis + " of " + shape + " has no place " + place);
    begin[axis] = Math.floorMod(place, size);
    end[axis] = begin[axis] + 1;
    ++axis;
  }

  private void slice(NDIndexSlice slice) {
    if (slice.getStep() != null) step[axis] = slice.getStep();
    if (step[axis] < 0) {
      begin[axis] = -1;
      end[axis] = Integer.MIN_VALUE;
    }
    if (slice.getMin() != null) begin[axis] = slice.getMin();
    if (slice.getMax() != null) end[axis] = slice.getMax();
  }

  private void pick(NDArray array) {
    if (picker != null) throw ThimbleEngine.refusal("more than one array in an index");
    picker = array;
    pickedAxis = sources.size();
  }

  private void keep(int axes) {
    for (int count = 0; count < axes; ++count) sources.add(axis++);
  }

  private NDArray apply(NDArray array) {
    NDArray sliced = new Call(array.getManager(), Operator.SLICE)
                         .with(array)
                         .withVector(begin)
                         .withVector(end)
                         .withVector(step)
                         .run(array.getDataType());
    NDArray result =
        sliced.reshape(sources.stream().mapToLong(source -> source < 0 ? 1 : sliced.getShape().get(source)).toArray());
    if (picker == null) return result;
    return picker.getDataType().isBoolean() ? result.booleanMask(picker, pickedAxis)
                                            : MovingArray.select(result, picker, pickedAxis);
  }
}
