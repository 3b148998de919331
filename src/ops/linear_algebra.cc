// Solve, Cholesky and Qr.
#include "ops/linear_algebra.h"

#include "ops/broadcast.h"
#include "ops/checks.h"

namespace thimble {
namespace {

Shape batch_of(const Shape& shape) { return Shape(std::span(shape.begin(), shape.end() - 2)); }
int64_t rows_of(const Shape& shape) { return shape[shape.rank() - 2]; }

Shape matrices(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

Status require_matrices(const Node& node, bool square) {
  const Shape& shape = node.input(0).shape;
  THIMBLE_REQUIRE(shape.rank() >= 2, "shape {} is not that of matrices", shape);
  THIMBLE_REQUIRE(!square || rows_of(shape) == shape.back(), "matrices of shape {} are not square", shape);
  return require_real(node);
}

// A working copy of one of a tensor's matrices.
struct Matrix {
  Status make(Pool& memory, const Shape& shape) {
    rows = rows_of(shape);
    columns = shape.back();
    return memory.make(values, size());
  }
  uint64_t size() const { return static_cast<uint64_t>(rows * columns); }
  double* operator[](int64_t row) const { return values + row * columns; }

  void load(const Tensor& from, int64_t index) const {
    for (int64_t at = 0; at < rows * columns; ++at) values[at] = load_real(from, index * rows * columns + at);
  }
  // As much of the top left corner as the tensor's matrices hold.
  void store(const Tensor& to, int64_t index) const {
    const int64_t height = rows_of(to.shape);
    const int64_t width = to.shape.back();
    for (int64_t at = 0; at < height * width; ++at) {
      store_real(to, index * height * width + at, (*this)[at / width][at % width]);
    }
  }
  void swap_rows(int64_t one, int64_t other) const { std::swap_ranges((*this)[one], (*this)[one + 1], (*this)[other]); }
  void subtract_row(int64_t from, int64_t row, double factor) const {
    for (int64_t column = 0; column < columns && factor != 0; ++column)
      (*this)[from][column] -= factor * (*this)[row][column];
  }
  // In the plane through the origin whose normal, from row `first` on, is `normal`.
  void reflect(const double* normal, int64_t first, double squared_length) const {
    for (int64_t column = 0; column < columns; ++column) {
      double along = 0;
      for (int64_t row = first; row < rows; ++row) along += normal[row] * (*this)[row][column];
      for (int64_t row = first; row < rows; ++row) (*this)[row][column] -= 2 * along / squared_length * normal[row];
    }
  }

  double* values = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
};

struct Determinant {
  double sign = 1;
  double logarithm = 0;
};

// Makes `a` an upper triangle, doing the same to the rows of b.
Status eliminate(const Matrix& a, const Matrix& b, const Workspace& workspace, Determinant& determinant) {
  for (int64_t k = 0; k < a.rows; ++k) {
    THIMBLE_TRY(workspace.spend(a.size() + b.size()));
    int64_t best = k;
    for (int64_t row = k + 1; row < a.rows; ++row) {
      if (std::fabs(a[row][k]) > std::fabs(a[best][k])) best = row;
    }
    const double pivot = a[best][k];
    if (pivot == 0) {
      determinant = {0, -INFINITY};
      return {};
    }
    if (best != k) {
      a.swap_rows(k, best);
      b.swap_rows(k, best);
    }
    if ((best != k) != (pivot < 0)) determinant.sign = -determinant.sign;
    determinant.logarithm += std::log(std::fabs(pivot));
    for (int64_t row = k + 1; row < a.rows; ++row) {
      const double factor = a[row][k] / pivot;
      a.subtract_row(row, k, factor);
      b.subtract_row(row, k, factor);
    }
  }
  return {};
}

Status substitute_back(const Matrix& a, const Matrix& b, const Workspace& workspace) {
  for (int64_t k = a.rows - 1; k >= 0; --k) {
    THIMBLE_TRY(workspace.spend(b.size()));
    for (int64_t column = 0; column < b.columns; ++column) b[k][column] /= a[k][k];
    for (int64_t row = 0; row < k; ++row) b.subtract_row(row, k, a[row][k]);
  }
  return {};
}

// The factor is all NaN if the matrix is not positive definite.
Status factor_in_place(const Matrix& a, const Workspace& workspace) {
  bool is_definite = true;
  for (int64_t row = 0; row < a.rows; ++row) {
    THIMBLE_TRY(workspace.spend(a.size()));
    for (int64_t column = 0; column <= row; ++column) {
      double rest = a[row][column];
      for (int64_t k = 0; k < column; ++k) rest -= a[row][k] * a[column][k];
      a[row][column] = column < row ? rest / a[column][column] : std::sqrt(rest);
    }
    std::fill(a[row] + row + 1, a[row + 1], 0);
    is_definite = is_definite && a[row][row] > 0;
  }
  for (int64_t row = 0; row < a.rows && !is_definite; ++row) std::fill_n(a[row], row + 1, NAN);
  return {};
}

// Sets the normal of the reflection that clears column k below the diagonal, and gives its squared length: 0 for none.
double find_reflection(const Matrix& r, int64_t k, double* normal) {
  double below = 0;
  for (int64_t row = k + 1; row < r.rows; ++row) {
    normal[row] = r[row][k];
    below += normal[row] * normal[row];
  }
  const double length = std::sqrt(below + r[k][k] * r[k][k]);
  normal[k] = r[k][k] + (r[k][k] >= 0 ? length : -length);
  return below == 0 ? 0 : below + normal[k] * normal[k];
}

}  // namespace

Status infer_solve(const Node& node) {
  THIMBLE_TRY(require_matrices(node, true));
  const Shape& a = node.input(0).shape;
  const Shape b = node.optional_input(1) != nullptr ? node.input(1).shape : Shape{a.back(), 0};
  THIMBLE_REQUIRE(b.rank() >= 2 && rows_of(b) == a.back(), "a right side of shape {} does not fit shape {}", b, a);
  Shape batch;
  THIMBLE_TRY(broadcast_shapes(batch_of(a), batch_of(b), batch));
  node.output(0).shape = matrices(batch, a.back(), b.back());
  node.output(1).shape = node.output(2).shape = batch;
  return {};
}

Status evaluate_solve(const Node& node, Workspace& workspace) {
  const Tensor* right = node.optional_input(1);
  const Shape& batch = node.output(1).shape;
  Matrix a;
  Matrix b;
  THIMBLE_TRY(a.make(workspace.scratch, node.input(0).shape));
  THIMBLE_TRY(b.make(workspace.scratch, node.output(0).shape));
  Cursor a_cursor = Cursor::broadcasting(batch_of(node.input(0).shape), batch);
  Cursor b_cursor = Cursor::broadcasting(right != nullptr ? batch_of(right->shape) : Shape(), batch);
  for (int64_t index = 0; index < batch.elements(); ++index) {
    a.load(node.input(0), a_cursor.next());
    if (right != nullptr) b.load(*right, b_cursor.next());
    Determinant determinant;
    THIMBLE_TRY(eliminate(a, b, workspace, determinant));
    THIMBLE_REQUIRE(determinant.sign != 0 || b.columns == 0, "the matrix is not invertible");
    THIMBLE_TRY(substitute_back(a, b, workspace));
    b.store(node.output(0), index);
    store_real(node.output(1), index, determinant.sign);
    store_real(node.output(2), index, determinant.logarithm);
  }
  return {};
}

Status infer_cholesky(const Node& node) {
  node.output().shape = node.input(0).shape;
  return require_matrices(node, true);
}

Status evaluate_cholesky(const Node& node, Workspace& workspace) {
  Matrix a;
  THIMBLE_TRY(a.make(workspace.scratch, node.input(0).shape));
  for (int64_t index = 0, count = batch_of(node.input(0).shape).elements(); index < count; ++index) {
    a.load(node.input(0), index);
    THIMBLE_TRY(factor_in_place(a, workspace));
    a.store(node.output(), index);
  }
  return {};
}

Status infer_qr(const Node& node) {
  THIMBLE_TRY(require_matrices(node, false));
  const Shape& a = node.input(0).shape;
  const int64_t inner = node.attrs<QrAttrs>().full != 0 ? rows_of(a) : std::min(rows_of(a), a.back());
  node.output(0).shape = matrices(batch_of(a), rows_of(a), inner);
  node.output(1).shape = matrices(batch_of(a), inner, a.back());
  return {};
}

Status evaluate_qr(const Node& node, Workspace& workspace) {
  Matrix q;
  Matrix r;
  Matrix normals;
  double* squared_lengths = nullptr;
  THIMBLE_TRY(q.make(workspace.scratch, node.output(0).shape));
  THIMBLE_TRY(r.make(workspace.scratch, node.input(0).shape));
  const int64_t reflections = std::min(r.rows, r.columns);
  THIMBLE_TRY(normals.make(workspace.scratch, {reflections, r.rows}));
  THIMBLE_TRY(workspace.scratch.make(squared_lengths, static_cast<uint64_t>(reflections)));
  for (int64_t index = 0, count = batch_of(node.input(0).shape).elements(); index < count; ++index) {
    r.load(node.input(0), index);
    for (int64_t k = 0; k < reflections; ++k) {
      THIMBLE_TRY(workspace.spend(r.size()));
      squared_lengths[k] = find_reflection(r, k, normals[k]);
      if (squared_lengths[k] != 0) r.reflect(normals[k], k, squared_lengths[k]);
      for (int64_t row = k + 1; row < r.rows; ++row) r[row][k] = 0;
    }
    for (int64_t at = 0; at < q.rows * q.columns; ++at) q.values[at] = at / q.columns == at % q.columns ? 1 : 0;
    for (int64_t k = reflections - 1; k >= 0; --k) {
      THIMBLE_TRY(workspace.spend(q.size()));
      if (squared_lengths[k] != 0) q.reflect(normals[k], k, squared_lengths[k]);
    }
    q.store(node.output(0), index);
    r.store(node.output(1), index);
  }
  return {};
}

}  // namespace thimble
