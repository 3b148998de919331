package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import dev.thimble.djl.Operator.Binary;
import dev.thimble.djl.Operator.Compare;
import java.util.function.UnaryOperator;

/** Operations on pairs of elements, which broadcast. */
abstract class ArithmeticArray extends MovingArray {
  ArithmeticArray(NDManager manager, Storage storage, Shape shape, DataType type) {
    super(manager, storage, shape, type);
  }

  @Override
  public NDArray add(NDArray other) {
    return binary(Binary.ADD, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray add(Number number) {
    return withScalar(number, this::add);
  }

  @Override
  public NDArray addi(NDArray other) {
    return become(add(other));
  }

  @Override
  public NDArray addi(Number number) {
    return become(add(number));
  }

  @Override
  public NDArray sub(NDArray other) {
    return binary(Binary.SUBTRACT, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray sub(Number number) {
    return withScalar(number, this::sub);
  }

  @Override
  public NDArray subi(NDArray other) {
    return become(sub(other));
  }

  @Override
  public NDArray subi(Number number) {
    return become(sub(number));
  }

  @Override
  public NDArray mul(NDArray other) {
    return binary(Binary.MULTIPLY, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray mul(Number number) {
    return withScalar(number, this::mul);
  }

  @Override
  public NDArray muli(NDArray other) {
    return become(mul(other));
  }

  @Override
  public NDArray muli(Number number) {
    return become(mul(number));
  }

  @Override
  public NDArray div(NDArray other) {
    return binary(Binary.DIVIDE, other, DataTypes.real(DataTypes.common(this, other)));
  }

  @Override
  public NDArray div(Number number) {
    return withScalar(number, this::div);
  }

  @Override
  public NDArray divi(NDArray other) {
    return become(div(other));
  }

  @Override
  public NDArray divi(Number number) {
    return become(div(number));
  }

  @Override
  public NDArray mod(NDArray other) {
    return binary(Binary.FLOOR_MOD, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray mod(Number number) {
    return withScalar(number, this::mod);
  }

  @Override
  public NDArray modi(NDArray other) {
    return become(mod(other));
  }

  @Override
  public NDArray modi(Number number) {
    return become(mod(number));
  }

  @Override
  public NDArray pow(NDArray other) {
    return binary(Binary.POWER, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray pow(Number number) {
    return withScalar(number, this::pow);
  }

  @Override
  public NDArray powi(NDArray other) {
    return become(pow(other));
  }

  @Override
  public NDArray powi(Number number) {
    return become(pow(number));
  }

  @Override
  public NDArray maximum(NDArray other) {
    return binary(Binary.MAXIMUM, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray maximum(Number number) {
    return withScalar(number, this::maximum);
  }

  @Override
  public NDArray minimum(NDArray other) {
    return binary(Binary.MINIMUM, other, DataTypes.common(this, other));
  }

  @Override
  public NDArray minimum(Number number) {
    return withScalar(number, this::minimum);
  }

  @Override
  public NDArray atan2(NDArray other) {
    return binary(Binary.ATAN2, other, DataTypes.real(DataTypes.common(this, other)));
  }

  @Override
  public NDArray clip(Number low, Number high) {
    for (Number bound : new Number[] {low, high}) {
      boolean keepsType = !(bound instanceof Float || bound instanceof Double);
      if (keepsType && !DataTypes.holds(dataType, bound.longValue())) {
        throw new IllegalArgumentException("the bound " + bound + " is out of the range of " + dataType);
      }
    }
    return scoped(() -> maximum(low).minimum(high));
  }

  @Override
  public NDArray eq(NDArray other) {
    return compare(Compare.EQUAL, other);
  }

  @Override
  public NDArray eq(Number number) {
    return withScalar(number, this::eq);
  }

  @Override
  public NDArray neq(NDArray other) {
    return compare(Compare.NOT_EQUAL, other);
  }

  @Override
  public NDArray neq(Number number) {
    return withScalar(number, this::neq);
  }

  @Override
  public NDArray gt(NDArray other) {
    return compare(Compare.GREATER, other);
  }

  @Override
  public NDArray gt(Number number) {
    return withScalar(number, this::gt);
  }

  @Override
  public NDArray gte(NDArray other) {
    return compare(Compare.GREATER_EQUAL, other);
  }

  @Override
  public NDArray gte(Number number) {
    return withScalar(number, this::gte);
  }

  @Override
  public NDArray lt(NDArray other) {
    return compare(Compare.LESS, other);
  }

  @Override
  public NDArray lt(Number number) {
    return withScalar(number, this::lt);
  }

  @Override
  public NDArray lte(NDArray other) {
    return compare(Compare.LESS_EQUAL, other);
  }

  @Override
  public NDArray lte(Number number) {
    return withScalar(number, this::lte);
  }

  @Override
  public NDArray logicalAnd(NDArray other) {
    return binary(Binary.AND, other, DataType.BOOLEAN);
  }

  @Override
  public NDArray logicalOr(NDArray other) {
    return binary(Binary.OR, other, DataType.BOOLEAN);
  }

  @Override
  public NDArray logicalXor(NDArray other) {
    return binary(Binary.XOR, other, DataType.BOOLEAN);
  }

  @Override
  public boolean contentEquals(Number number) {
    try (NDArray all = scoped(() -> eq(number).all())) {
      return all.getBoolean();
    }
  }

  private NDArray binary(Binary function, NDArray other, DataType type) {
    // A scalar may be out of a 16-bit float's range although the result is not.
    DataType operands = type.isFloating() ? DataTypes.common(type, DataType.FLOAT32) : type;
    return call(Operator.binary(function)).with(this, operands).with(other, operands).run(type);
  }

  private NDArray compare(Compare function, NDArray other) {
    DataType type = DataTypes.common(this, other);
    return call(Operator.compare(function)).with(this, type).with(other, type).run(DataType.BOOLEAN);
  }

  private NDArray withScalar(Number number, UnaryOperator<NDArray> operation) {
    try (NDArray scalar = manager.create(number)) {
      return operation.apply(scalar);
    }
  }
}
