package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import dev.thimble.djl.Operator.Unary;

/** Functions of each element. */
abstract class FunctionArray extends ArithmeticArray {
  FunctionArray(NDManager manager, Storage storage, Shape shape, DataType type) {
    super(manager, storage, shape, type);
  }

  @Override
  public NDArray abs() {
    return unary(Unary.ABS, dataType, dataType);
  }

  @Override
  public NDArray neg() {
    return unary(Unary.NEGATE, dataType, dataType);
  }

  @Override
  public NDArray sign() {
    return unary(Unary.SIGN, dataType, dataType);
  }

  @Override
  public NDArray square() {
    return unary(Unary.SQUARE, dataType, dataType);
  }

  @Override
  public NDArray negi() {
    return become(neg());
  }

  @Override
  public NDArray signi() {
    return become(sign());
  }

  @Override
  public NDArray floor() {
    return whole(Unary.FLOOR);
  }

  @Override
  public NDArray ceil() {
    return whole(Unary.CEIL);
  }

  @Override
  public NDArray round() {
    return whole(Unary.ROUND);
  }

  @Override
  public NDArray trunc() {
    return whole(Unary.TRUNCATE);
  }

  @Override
  public NDArray sqrt() {
    return real(Unary.SQRT, 0);
  }

  @Override
  public NDArray exp() {
    return real(Unary.EXP, 0);
  }

  @Override
  public NDArray log() {
    return real(Unary.LOG, 0);
  }

  @Override
  public NDArray sin() {
    return real(Unary.SIN, 0);
  }

  @Override
  public NDArray cos() {
    return real(Unary.COS, 0);
  }

  @Override
  public NDArray tan() {
    return real(Unary.TAN, 0);
  }

  @Override
  public NDArray asin() {
    return real(Unary.ASIN, 0);
  }

  @Override
  public NDArray acos() {
    return real(Unary.ACOS, 0);
  }

  @Override
  public NDArray atan() {
    return real(Unary.ATAN, 0);
  }

  @Override
  public NDArray sinh() {
    return real(Unary.SINH, 0);
  }

  @Override
  public NDArray cosh() {
    return real(Unary.COSH, 0);
  }

  @Override
  public NDArray tanh() {
    return real(Unary.TANH, 0);
  }

  @Override
  public NDArray asinh() {
    return real(Unary.ASINH, 0);
  }

  @Override
  public NDArray acosh() {
    return real(Unary.ACOSH, 0);
  }

  @Override
  public NDArray atanh() {
    return real(Unary.ATANH, 0);
  }

  @Override
  public NDArray erf() {
    return real(Unary.ERF, 0);
  }

  @Override
  public NDArray erfinv() {
    return real(Unary.ERFINV, 0);
  }

  @Override
  public NDArray gammaln() {
    return real(Unary.LGAMMA, 0);
  }

  @Override
  public NDArray cbrt() {
    return scoped(() -> abs().toType(DataTypes.real(dataType), false).pow(1.0 / 3).mul(sign()));
  }

  @Override
  public NDArray log2() {
    return log().divi(Math.log(2));
  }

  @Override
  public NDArray log10() {
    return log().divi(Math.log(10));
  }

  @Override
  public NDArray toDegrees() {
    return scaled(180 / Math.PI);
  }

  @Override
  public NDArray toRadians() {
    return scaled(Math.PI / 180);
  }

  @Override
  public NDArray isNaN() {
    return unary(Unary.IS_NAN, DataTypes.real(dataType), DataType.BOOLEAN);
  }

  @Override
  public NDArray isInfinite() {
    return unary(Unary.IS_INF, DataTypes.real(dataType), DataType.BOOLEAN);
  }

  @Override
  public NDArray logicalNot() {
    return unary(Unary.NOT, DataType.BOOLEAN, DataType.BOOLEAN);
  }

  /** A function with fractional results, and its parameter if it has one. */
  final NDArray real(Unary function, float alpha) {
    DataType type = DataTypes.real(dataType);
    return call(Operator.unary(function, alpha)).with(this, type).run(type);
  }

  private NDArray whole(Unary rounding) {
    return dataType.isFloating() ? real(rounding, 0) : duplicate();
  }

  private NDArray scaled(double factor) {
    return scoped(() -> toType(DataTypes.real(dataType), false).mul(factor));
  }

  private NDArray unary(Unary function, DataType from, DataType to) {
    return call(Operator.unary(function, 0)).with(this, from).run(to);
  }
}
