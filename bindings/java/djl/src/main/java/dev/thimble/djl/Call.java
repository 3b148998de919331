package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import dev.thimble.Outputs;
import dev.thimble.Tensor;
import dev.thimble.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One run of an operator. Its results go to a manager. */
final class Call {
  private final NDManager manager;
  private final Operator operator;
  private final Operands operands = new Operands();

  Call(NDManager manager, Operator operator) {
    this.manager = manager;
    this.operator = operator;
  }

  Call with(NDArray array) {
    operands.add(array);
    return this;
  }

  /** Converted, if it is of another type. */
  Call with(NDArray array, DataType type) {
    if (array.getDataType() == type) return with(array);
    operands.addOwn(new Call(manager, Operator.CAST).with(array).execute(type).get(0));
    return this;
  }

  Call withVector(long... values) {
    operands.addOwn(Tensor.of(values, values.length));
    return this;
  }

  Call withVector(int... values) {
    return withVector(Arrays.stream(values).asLongStream().toArray());
  }

  NDArray run(DataType result) {
    return new ThimbleNDArray(manager, execute(result).get(0));
  }

  NDList runMany(DataType... results) {
    NDList arrays = new NDList(results.length);
    for (Tensor tensor : execute(results)) arrays.add(new ThimbleNDArray(manager, tensor));
    return arrays;
  }

  private Outputs execute(DataType... results) {
    List<TensorType> types = new ArrayList<>(results.length);
    for (DataType result : results) types.add(DataTypes.toThimble(result));
    try (Operands inputs = operands) {
      return ThimbleNDManager.of(manager).kernels.run(operator, inputs.toArray(), types);
    }
  }
}
