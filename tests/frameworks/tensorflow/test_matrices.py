"""Products, diagonals and linear algebra."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats, ints, of_type
from support.command import CommandError
from support.tf_graphs import raw_op

ops = tf.raw_ops
FLAGS = list(itertools.product((False, True), repeat=2))


def test_products(cases):
    for dtype, (left, right) in itertools.product((np.float32, np.int32, np.complex64), FLAGS):
        a, b = of_type(dtype, *((4, 3) if left else (3, 4))), of_type(dtype, *((5, 4) if right else (4, 5)))
        x, batch = cases.feed(a), cases.feed(of_type(dtype, 2, 1, *a.shape))
        for y in (b, cases.feed(b)):
            cases.expect(ops.MatMul(a=x, b=y, transpose_a=left, transpose_b=right))
            cases.expect(ops.BatchMatMulV2(x=batch, y=y, adj_x=left, adj_y=right))
        cases.expect(ops.BatchMatMulV2(x=batch, y=of_type(dtype, 3, *b.shape), adj_x=left, adj_y=right))
        cases.expect(ops.BatchMatMul(x=batch, y=of_type(dtype, 2, 1, *b.shape), adj_x=left, adj_y=right))
    cases.expect(
        ops.BatchMatMulV3(x=cases.feed(ints(2, 3, 4) * 9, np.int8), y=ints(4, 2, dtype=np.int8), Tout=tf.int32)
    )
    cases.expect(tf.matmul(cases.feed(floats(2, 0)), cases.feed(floats(0, 3))))
    x, weights, bias = cases.feed(floats(3, 4)), floats(5, 4), tf.constant(floats(5))
    cases.expect(ops.SparseMatMul(a=x, b=weights, transpose_b=True, a_is_sparse=True))

    def fused(activation):
        return raw_op("_FusedMatMul", [x, weights, [bias]], transpose_b=True, fused_ops=["BiasAdd", activation])

    cases.expect([fused(name) for name in ("Relu", "Relu6", "Elu", "LeakyRelu")])
    plain = tf.matmul(x, weights, transpose_b=True) + bias
    answers = {"GeluExact": tf.nn.gelu(plain), "GeluApproximate": tf.nn.gelu(plain, True), "Sigmoid": tf.sigmoid(plain)}
    answers |= {"_FusedHardSwish": plain * tf.nn.relu6(plain + 3) / 6, "_MklSwish": plain * tf.sigmoid(plain)}
    cases.expect([fused(name) for name in answers], same_as=list(answers.values()))
    cases.check()


def test_einsum(cases):
    sizes = {"a": (2,), "b": (3,), "c": (4,), "d": (5,), "e": (2,), ".": (2, 3)}
    equations = (
        "ab,bc->ac abc,cd->abd abc,cde->abde abcd,aecd->acbe a,b->ab ab,ab-> ab->ba aa->a aa-> abc->b a->aa "
        ".ab,.bc->.ac .a,ab->.b a.,a->. aab,bc->ca ab,cd->d"
    )
    for equation in equations.split():
        arrays = [
            floats(*(size for label in term for size in sizes[label])) for term in equation.split("->")[0].split(",")
        ]
        spelled = equation.replace(".", "...")
        cases.expect(ops.Einsum(inputs=[cases.feed(array) for array in arrays], equation=spelled))
        cases.expect(ops.Einsum(inputs=[cases.feed(arrays[0]), *arrays[1:]], equation=spelled))
    cases.check()


def test_diagonals(cases):
    cases.allow_retired()
    for dtype in (np.float32, np.int64):
        x = cases.feed(of_type(dtype, 2, 3, 4))
        cases.expect([ops.Diag(diagonal=x[0, 0]), ops.Diag(diagonal=x[0]), ops.DiagPart(input=x[0, :, :3])])
        cases.expect(ops.DiagPart(input=cases.feed(of_type(dtype, 2, 3, 2, 3))))
        for prefix in ("Matrix", "BatchMatrix"):
            cases.expect([raw_op(f"{prefix}Diag", [x]), raw_op(f"{prefix}DiagPart", [x])])
            cases.expect(raw_op(f"{prefix}SetDiag", [x, x[:, 0, :3]]))
            for band in [(0, 0), (-1, 1), (1, -1)]:
                cases.expect(raw_op(f"{prefix}BandPart", [x, *(cases.feed(np.int64(count)) for count in band)]))
    x = cases.feed(floats(2, 3, 4))
    versions = [("V2", {}), ("V3", {}), *(("V3", {"align": align}) for align in ("LEFT_RIGHT", "RIGHT_RIGHT"))]
    for (version, attrs), k in itertools.product(versions, (1, [-2], [-1, 2], [1, 3])):
        part = raw_op(f"MatrixDiagPart{version}", [x, k, 9.0], **attrs)
        cases.expect([part, raw_op(f"MatrixSetDiag{version}", [x, -part, k], **attrs)])
        for size in [(-1, -1), (3, 4), (3, -1)]:
            cases.expect(raw_op(f"MatrixDiag{version}", [part, k, *size, 7.0], **attrs))
    cases.check()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_linear_algebra(cases, dtype):
    cases.allow_retired()
    square = floats(2, 4, 4, dtype=dtype) / 4 + np.eye(4, dtype=dtype)[[2, 0, 3, 1]] * 2
    x, right = cases.feed(square), cases.feed(floats(2, 4, 3, dtype=dtype))
    definite = cases.feed(square @ square.transpose(0, 2, 1))
    for prefix in ("", "Batch"):
        cases.expect([raw_op(f"{prefix}Cholesky", [definite]), raw_op(f"{prefix}MatrixDeterminant", [x])])
        for adjoint in (False, True):
            cases.expect(raw_op(f"{prefix}MatrixInverse", [x], adjoint=adjoint))
            cases.expect(raw_op(f"{prefix}MatrixSolve", [x, right], adjoint=adjoint))
        for lower, adjoint in FLAGS:
            cases.expect(raw_op(f"{prefix}MatrixTriangularSolve", [definite + x, right], lower=lower, adjoint=adjoint))
    cases.expect(ops.MatrixTriangularSolve(matrix=definite[0], rhs=right))
    singular = cases.feed([[1, 2], [2, 4]], dtype)
    cases.expect(
        [
            ops.LogMatrixDeterminant(input=x),
            tf.linalg.det(singular),
            tf.linalg.band_part(tf.linalg.cholesky(-definite), -1, 0),
        ]
    )
    for shape, full in itertools.product([(2, 5, 3), (3, 5), (4, 4)], (False, True)):
        cases.expect(ops.Qr(input=cases.feed(floats(*shape, dtype=dtype)), full_matrices=full))
    cases.check()


def test_a_singular_matrix_has_no_inverse(cases):
    with pytest.raises(CommandError, match="not invertible"):
        cases.results([tf.linalg.inv(cases.feed(np.float32([[1, 2], [2, 4]])))])
