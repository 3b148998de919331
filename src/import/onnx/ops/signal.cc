// Fourier transforms, windows and mel filters.
#include <numbers>

#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/complex.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

// The last axis holds a real number or the two parts of a complex one. Transforms along the axis before that.
Value transform(Builder& b, Expr x, Value length, bool is_inverse, bool is_onesided) {
  using enum FftKind;
  const Expr parts = x.to(DType::kFloat32);
  const int64_t width = b.static_dim(x, -1);
  Value spectrum = kAbsent;
  if (width == 1 && is_onesided && !is_inverse) {
    spectrum = lower::fft(b, kRealForward, b.squeeze(parts, {-1}), 1, length);
  } else {
    const Value pairs =
        width == 2 ? Value(parts) : lower::pad_axis(b, parts, -1, b.ints({0}), -Expr(b, b.dim(x, -1)) + 2);
    const Value numbers = b.emit(Op::kBitcast, {}, {pairs}, DType::kComplex64);
    if (is_inverse && is_onesided)
      return Expr(b, lower::fft(b, kRealInverse, numbers, 1, length)).column().to(x.type());
    spectrum = lower::fft(b, is_inverse ? kInverse : kForward, numbers, 1, length);
    if (is_onesided) spectrum = b.gather(spectrum, lower::count_up(b, Expr(b, spectrum).size(-1) / 2 + 1), -1);
  }
  return b.cast(b.emit(Op::kBitcast, {}, {spectrum}, DType::kFloat32), x.type());
}

Operands dft(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const int rank = b.rank(x);
  const Expr given(b, node.has_input(2) ? lower::index_vector(b, node.input(2))
                                        : b.ints({node.integer("axis", node.opset() < 20 ? 1 : -2)}));
  const Expr axis = given.where(given >= 0, given + rank);
  lower::require(b, (axis >= 0) & (axis < rank - 1), "the axis is out of range");
  // Swapping two axes undoes itself, and the axis may be known only at run time.
  const Expr all(b, b.ints(iota(0, rank)));
  const Value swap = all.unless(all.equals(axis), rank - 2).unless(all.equals(rank - 2), axis);
  const auto swapped = [&](Value y) {
    return b.known_ints(swap) == iota(0, rank) ? y : b.emit(Op::kTranspose, {}, {y, swap});
  };
  const Value length = node.has_input(1) ? lower::index_vector(b, node.input(1)) : kAbsent;
  return {swapped(transform(b, {b, swapped(x)}, length, node.flag("inverse"), node.flag("onesided")))};
}

Operands stft(Lowering& node) {
  Builder& b = node.b;
  // PyTorch's exporter leaves out a real signal's last axis.
  const Expr x = b.rank(node.input(0)) == 2 ? node.input(0).column() : node.input(0);
  const Expr step(b, lower::index_vector(b, node.input(1)));
  const Value length = node.has_input(3)   ? lower::index_vector(b, node.input(3))
                       : node.has_input(2) ? b.dim(node.input(2), 0)
                                           : b.dim(x, 1);
  const Expr starts = Expr(b, lower::count_up(b, (x.size(1) - length + step) / step)) * step;
  const Expr frames(b, b.gather(x, starts.column() + lower::count_up(b, length), 1));
  return {transform(b, node.has_input(2) ? frames * node.input(2).column() : frames, kAbsent, false,
                    node.flag("onesided", true))};
}

// The sum over k of terms[k] * cos(k * angle).
Operands cosine_window(const Lowering& node, std::initializer_list<double> terms) {
  Builder& b = node.b;
  const Expr size = node.input(0).to(DType::kFloat32);
  const Expr step = size.with(2 * std::numbers::pi) / (size - (node.flag("periodic", true) ? 0 : 1));
  const Expr angles = Expr(b, lower::count_up(b, node.input(0))).to(DType::kFloat32) * step;
  Expr sum = size.with(*terms.begin());
  for (size_t k = 1; k < terms.size(); ++k) sum = sum + (angles * k).apply(UnaryFn::kCos) * terms.begin()[k];
  return {typed(b, sum, node.dtype("output_datatype", DType::kFloat32))};
}

Operands hann_window(Lowering& node) { return cosine_window(node, {0.5, -0.5}); }
Operands blackman_window(Lowering& node) { return cosine_window(node, {0.42, -0.5, 0.08}); }

Operands hamming_window(Lowering& node) {
  if (node.opset() < 29) return cosine_window(node, {25.0 / 46, -21.0 / 46});
  return cosine_window(node, {node.real("alpha", 0.54F), -node.real("beta", 0.46F)});
}

Operands mel_weight_matrix(Lowering& node) {
  Builder& b = node.b;
  const auto number = [&](size_t input) { return node.input(input).reshape({}).to(DType::kFloat64); };
  const auto count = [&](Expr limit) {
    return Expr(b, lower::count_up(b, limit.to(DType::kInt32))).to(DType::kFloat64);
  };
  const Expr low = (number(3) / 700).apply(UnaryFn::kLog1p);
  const Expr step = ((number(4) / 700).apply(UnaryFn::kLog1p) - low) / (number(0) + 2);
  const Expr hertz = (count(number(0) + 2) * step + low).apply(UnaryFn::kExpm1) * 700;
  const Value edges = ((number(1) + 1) * hertz / number(2)).apply(UnaryFn::kFloor);
  const Expr left(b, b.slice(edges, 0, 0, -2));
  const Expr centre(b, b.slice(edges, 0, 1, -1));
  const Expr right(b, b.slice(edges, 0, 2, Builder::kEnd));
  const Expr bin = count(number(1) / 2 + 1).column();
  const Expr slopes =
      ((bin - left) / (centre - left).max(1)).where(bin < centre, (right - bin) / (right - centre).max(1));
  return {typed(b, slopes.max(0).unless(bin.equals(centre), 1), node.dtype("output_datatype", DType::kFloat32))};
}

constexpr Mapping kMappings[] = {
    {"BlackmanWindow", blackman_window},    {"DFT", dft},
    {"HammingWindow", hamming_window},      {"HannWindow", hann_window},
    {"MelWeightMatrix", mel_weight_matrix}, {"STFT", stft},
};

}  // namespace

Mappings signal_mappings() { return kMappings; }

}  // namespace thimble::onnx
