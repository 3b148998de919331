package dev.thimble.djl;

import java.util.Arrays;

/**
 * One of Thimble's operators, with its attributes as a .thimble file stores them. The headers of src/ops define both.
 * `thimble tailor --djl` keeps those that are named here, from the list in src/tailor/java.cc.
 */
final class Operator {
  /** In the order of UnaryFn. */
  enum Unary {
    CLAMP,
    ABS,
    NEGATE,
    SIGN,
    SQUARE,
    NOT,
    FLOOR,
    CEIL,
    ROUND,
    TRUNCATE,
    SQRT,
    RSQRT,
    RECIPROCAL,
    EXP,
    EXPM1,
    LOG,
    LOG1P,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    SINH,
    COSH,
    TANH,
    ASINH,
    ACOSH,
    ATANH,
    ERF,
    ERFC,
    SIGMOID,
    SOFTPLUS,
    LEAKY_RELU,
    ELU,
    HARD_SIGMOID,
    HARD_SWISH,
    SWISH,
    GELU,
    GELU_TANH,
    IS_NAN,
    IS_INF,
    IS_FINITE,
    ROUND_AWAY,
    LGAMMA,
    DIGAMMA,
    ERFINV
  }

  /** In the order of BinaryFn. */
  enum Binary {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MINIMUM,
    MAXIMUM,
    SQUARED_DIFFERENCE,
    PRELU,
    FLOOR_DIVIDE,
    REMAINDER,
    FLOOR_MOD,
    POWER,
    ATAN2,
    AND,
    OR,
    XOR
  }

  /** In the order of CompareFn. */
  enum Compare { EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL }

  /** In the order of ReduceFn. */
  enum Reduce { SUM, MEAN, PRODUCT, MIN, MAX }

  /** In the order of ResizeMode. */
  enum Resize { NEAREST, BILINEAR, BICUBIC }

  static final Operator BROADCAST = new Operator("Broadcast");
  static final Operator CAST = new Operator("Cast");
  static final Operator MAT_MUL = new Operator("MatMul");
  static final Operator NON_ZERO = new Operator("NonZero");
  static final Operator PAD = new Operator("Pad");
  static final Operator SCATTER = new Operator("ScatterNd");
  static final Operator SELECT = new Operator("Select");
  static final Operator SLICE = new Operator("Slice");
  static final Operator TRANSPOSE = new Operator("Transpose");

  final String name;
  /** Those that are left out keep their defaults. */
  final int[] attributes;

  private Operator(String name, int... attributes) {
    this.name = name;
    this.attributes = attributes;
  }

  static Operator unary(Unary function, float alpha) {
    return new Operator("Unary", function.ordinal(), Float.floatToIntBits(alpha));
  }

  static Operator binary(Binary function) {
    return new Operator("Binary", function.ordinal());
  }

  static Operator compare(Compare function) {
    return new Operator("Compare", function.ordinal());
  }

  static Operator reduce(Reduce function, boolean keepsDims) {
    return new Operator("Reduce", function.ordinal(), keepsDims ? 1 : 0);
  }

  static Operator scan(Reduce function) {
    return new Operator("Scan", function.ordinal());
  }

  static Operator softmax(int axis, boolean isLog) {
    return new Operator("Softmax", axis, Float.floatToIntBits(1), isLog ? 1 : 0);
  }

  static Operator argReduce(boolean isLeast) {
    return new Operator("ArgReduce", isLeast ? 1 : 0);
  }

  static Operator topK(int axis, boolean isLeast) {
    return new Operator("TopK", axis, isLeast ? 1 : 0);
  }

  static Operator concat(int axis) {
    return new Operator("Concat", axis);
  }

  static Operator gather(int axis) {
    return new Operator("Gather", axis);
  }

  static Operator gatherElements(int axis) {
    return new Operator("GatherElements", axis);
  }

  /** On PyTorch's grids: from the corner for the nearest pixel, and from pixels' centres otherwise. */
  static Operator resize(Resize mode) {
    return new Operator("Resize", mode.ordinal(), mode == Resize.NEAREST ? 0 : 1);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Operator && name.equals(((Operator) other).name)
        && Arrays.equals(attributes, ((Operator) other).attributes);
  }

  @Override
  public int hashCode() {
    return name.hashCode() ^ Arrays.hashCode(attributes);
  }
}
