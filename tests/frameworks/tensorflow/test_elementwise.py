"""Arithmetic, comparisons, activations, casts and complex numbers."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import bools, complexes, floats, ints, of_type
from support.command import CommandError
from support.tf_graphs import raw_op

ops = tf.raw_ops
SPECIAL = np.float32([0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 7, -30, np.inf, -np.inf, np.nan])


def op(name, *inputs, **attrs):
    return raw_op(name, inputs, **attrs)


def test_unary_on_floats(cases):
    anywhere = (
        "Abs Asinh Atan Ceil Cos Cosh Elu Erf Erfc Exp Expm1 Floor Inv LeakyRelu Neg Reciprocal Relu Relu6 Rint Round "
        "Selu Sigmoid Sign Sin Sinh Softplus Softsign Square Tan Tanh"
    )
    domains = {anywhere: (-8, 8), "Acos Asin Atanh Erfinv": (-0.99, 0.99), "Ndtri": (0.01, 0.99)}
    domains |= {"Log Log1p Rsqrt Sqrt Lgamma Digamma": (0.1, 9), "Acosh": (1, 9)}
    for (names, (low, high)), dtype in itertools.product(domains.items(), (np.float32, np.float64)):
        x = cases.feed(floats(3, 11, low=low, high=high, dtype=dtype))
        cases.expect([op(name, x) for name in names.split()])
    special = cases.feed(SPECIAL)
    names = "Abs Ceil Floor IsFinite IsInf IsNan Log Neg Reciprocal Rint Round Rsqrt Sigmoid Sign Sqrt Tanh"
    cases.expect([op(name, special) for name in names.split()])
    half = cases.feed(floats(9, dtype=np.float16))
    cases.expect([op(name, half) for name in ("Abs", "Relu", "Tanh", "Exp")], tolerance=1e-3)
    cases.expect([ops.LeakyRelu(features=cases.feed(floats(9)), alpha=alpha) for alpha in (0.01, 1.5, -1.0)])
    cases.check()


def test_unary_on_integers(cases):
    for dtype in (np.int32, np.int64):
        x = cases.feed(ints(12, dtype=dtype))
        cases.expect([op(name, x) for name in ("Abs", "Neg", "Relu", "Relu6", "Round", "Sign", "Square")])
    for dtype in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64):
        x = cases.feed(of_type(dtype, 12))
        cases.expect([ops.Invert(x=x), ops.PopulationCount(x=x)])
    cases.expect(ops.LogicalNot(x=cases.feed(bools(2, 3))))
    cases.check()


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.int64])
def test_binary(cases, dtype):
    names = (
        "Add AddV2 Div FloorDiv FloorMod Maximum Minimum Mod Mul SquaredDifference Sub TruncateDiv "
        "TruncateMod Equal NotEqual Less LessEqual Greater GreaterEqual"
    )
    names += " Atan2 RealDiv" if np.dtype(dtype).kind == "f" else ""
    for left, right in [((2, 3, 4), (2, 3, 4)), ((2, 1, 4), (3, 1)), ((), (5,)), ((5,), ()), ((0, 3), (3,))]:
        divisor = of_type(dtype, *right)
        x, y = cases.feed(of_type(dtype, *left)), cases.feed(np.where(divisor == 0, 3, divisor), dtype)
        cases.expect([op(name, x, y) for name in names.split()])
        cases.expect(ops.Pow(x=tf.abs(x), y=tf.abs(y)))
    terms = [cases.feed(of_type(dtype, 2, 3)) for _ in range(3)]
    cases.expect([ops.AddN(inputs=terms[:count]) for count in (1, 2, 3)])
    cases.expect(ops.AccumulateNV2(inputs=terms, shape=[2, 3]), same_as=tf.add_n(terms))
    cases.expect(
        [tf.minimum(terms[0], dtype(1)), tf.maximum(dtype(-1), terms[0]), tf.maximum(terms[0], [[[dtype(0)]]])]
    )
    cases.expect(ops.Cross(a=terms[0], b=terms[1]))
    cases.expect(op("ClipByValue", terms[0], dtype(-1), dtype(1)))
    cases.expect(op("ClipByValue", terms[0], terms[1], terms[1] + 1))
    cases.check()


def test_zero_guards_and_tolerances(cases):
    values = np.float32([0, 0.5, -0.5, 2, np.inf, np.nan])
    x, y = (cases.feed(grid) for grid in np.meshgrid(values, values))
    cases.expect([op(name, x, y) for name in ("MulNoNan", "Xdivy", "Xlogy", "Xlog1py", "Equal", "NotEqual", "Less")])
    cases.expect(op("DivNoNan", x[:4, :4], y[:4, :4]))
    near = cases.feed(np.float32([0, 1e-6, 1e-4, -0.2])), cases.feed(np.zeros(4, np.float32))
    cases.expect([op("ApproximateEqual", *near), op("ApproximateEqual", *near, tolerance=0.01)])
    cases.check()


def test_bits_and_logic(cases):
    for dtype in (np.int8, np.uint8, np.int16, np.int32, np.uint32, np.int64, np.uint64):
        x, y = cases.feed(of_type(dtype, 2, 8)), cases.feed(ints(8, low=0, high=70, dtype=dtype))
        cases.expect([op(name, x, y) for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift")])
    x, y = cases.feed(bools(4, 5)), cases.feed(bools(5))
    cases.expect([op(name, x, y) for name in ("LogicalAnd", "LogicalOr", "Equal", "NotEqual")])
    cases.check()


def test_equality_of_any_type_and_shape(cases):
    for dtype in (bytes, np.complex64, np.uint8):
        values = of_type(dtype, 6)
        x, y = cases.feed(values), cases.feed(values[[0, 2, 2, 3, 5, 5]])
        cases.expect([op("Equal", x, y), op("NotEqual", x, y, incompatible_shape_error=False)])
    x, y = cases.feed(floats(2), fixed=True), cases.feed(floats(3), fixed=True)
    cases.expect([op(name, x, y, incompatible_shape_error=False) for name in ("Equal", "NotEqual")])
    cases.check()


def test_strings_add_by_joining(cases):
    cases.expect(ops.Add(x=cases.feed([[b"a"], [b""]]), y=cases.feed([b"b", b"cd"])))
    cases.check()


def test_select(cases):
    for dtype in (np.float32, np.int64, np.bool_, bytes, np.complex64):
        x, y = cases.feed(of_type(dtype, 3, 2, 3)), cases.feed(of_type(dtype, 3, 2, 3))
        cases.expect([op("Select", cases.feed(bools(*shape)), x, y) for shape in [(), (3,), (3, 2, 3)]])
        cases.expect([op("SelectV2", cases.feed(bools(*shape)), x, y[0, 0]) for shape in [(), (3,), (4, 1, 2, 1)]])
    cases.check()


def test_casts(cases):
    types = [np.float16, np.float32, np.float64, np.int8, np.uint8, np.int32, np.int64, np.bool_, np.complex64]
    for source in types:
        x = cases.feed(floats(8, low=0, high=100), source)
        cases.expect([ops.Cast(x=x, DstT=to) for to in types], tolerance=0)
    signed = cases.feed(floats(16, low=-100, high=100))
    cases.expect([tf.cast(signed, tf.int32), tf.cast(cases.feed(ints(8, low=-999, high=999)), tf.uint8)])
    cases.expect(op("_HostCast", signed, DstT=tf.int32))
    for to, truncate in itertools.product((tf.bfloat16, tf.float16), (False, True)):
        cases.expect(tf.cast(ops.Cast(x=signed, DstT=to, Truncate=truncate), tf.float32), tolerance=0)
    cases.expect(ops.Cast(x=cases.feed(floats(8, dtype=np.float64)), DstT=tf.float32, Truncate=True), tolerance=0)
    cases.expect([ops.Bitcast(input=tf.reshape(signed, [8, 2]), type=to) for to in (tf.int32, tf.uint8, tf.int64)])
    cases.check()


def test_complex(cases):
    x, y = cases.feed(complexes(2, 5)), cases.feed(complexes(5))
    unary = "Angle ComplexAbs Conj Exp Imag Log Neg Real Reciprocal Sign Sqrt Square"
    cases.expect([op(name, x) for name in unary.split()])
    cases.expect([op(name, x, y) for name in ("AddV2", "Sub", "Mul", "RealDiv", "DivNoNan")])
    cases.expect([ops.Complex(real=cases.feed(floats(2, 1)), imag=cases.feed(floats(3))), tf.add_n([x, x])])
    cases.check()


def test_integer_division_by_zero_is_an_error(cases):
    with pytest.raises(CommandError, match="division by zero"):
        cases.results([cases.feed(ints(3)) // cases.feed(np.int32([1, 0, 1]))])
