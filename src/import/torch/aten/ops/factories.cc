// Tensors made from numbers, and filled ones. Where PyTorch leaves the elements undefined, they are zeros.
#include <array>
#include <numbers>

#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

constexpr size_t kMostListed = 1 << 20;

// The type of a tensor that is made from this number.
DType natural_type(const Call& c, const Datum& number) { return common_type(c, Data{number}); }

Value filled(const Call& c, const Datum& number, DType type, Value shape) {
  return c.b.broadcast(lower::cast(c.b, number.value(c.scope), type), shape);
}

// Serves zeros, zeros_like and new_zeros alike, and likewise ones and full.
template <int kNumber>
Value fill(Call& c) {
  const bool is_given = c.has("fill_value");
  const Datum number = is_given ? c["fill_value"] : Datum::integer(kNumber);
  const DType usual = c.has("self") ? c.self().type() : is_given ? natural_type(c, number) : DType::kFloat32;
  return filled(c, number, c.dtype(usual), c.has("size") ? Value(c.vector("size")) : c.b.shape(c.self()));
}

Value copy_into(Call& c) {
  const Expr self = c.self();
  const Expr source = c.value("src", c.b.encoding(self));
  const int extra = c.b.has_rank(self) && c.b.has_rank(source) ? c.b.rank(source) - c.b.rank(self) : 0;
  return broadcast_like(c, c.b.squeeze(source, iota(0, extra)), self);
}

// The numbers of nested lists, in order, and the lists' lengths.
void collect(const Datum& data, size_t depth, Dims& dims, Data& numbers) {
  if (!data.is_sequence()) {
    expect(depth == dims.size(), "the lists are not equally deep");
    expect(numbers.size() < kMostListed, "the lists are past the limit of {} numbers", kMostListed);
    numbers.push_back(data);
    return;
  }
  if (depth == dims.size() && numbers.empty()) dims.push_back(std::ssize(data.items()));
  expect(depth < dims.size() && depth < kMaxRank && dims[depth] == std::ssize(data.items()),
         "the lists are not equally long, or nest too deep");
  for (const Datum& item : data.items()) collect(item, depth + 1, dims, numbers);
}

Value from_data(Call& c) {
  Dims dims;
  Data numbers;
  collect(c["data"], 0, dims, numbers);
  if (numbers.empty()) return c.b.constant(c.dtype(DType::kFloat32), dims, {});
  const DType type = c.dtype(common_type(c, numbers));
  Values elements;
  for (const Datum& number : numbers) elements.push_back(c.expr(lower::cast(c.b, number.value(c.scope), type)).flat());
  return c.b.reshape(c.b.concat(elements, 0), dims);
}

Datum as_tensor(Call& c) {
  return c["data"].is_tensor() ? c.aten("to", {c["data"], c["dtype"]}) : c.tensor(from_data(c));
}

// PyTorch works the elements out in int64 or float64.
Value arange(Call& c) {
  const Datum start = c.has("start") ? c["start"] : Datum::integer(0);
  const Datum step = c.has("step") ? c["step"] : Datum::integer(1);
  const bool is_whole = !is_float(common_type(c, Data{start, c["end"], step}));
  const auto exact = [&](const Datum& number) {
    return c.b.cast(number.value(c.scope), is_whole ? kIndex : DType::kFloat64);
  };
  const Value range = c.b.emit(Op::kRange, {}, {exact(start), exact(c["end"]), exact(step)});
  return c.b.cast(range, c.dtype(is_whole ? kIndex : DType::kFloat32));
}

Expr counted(const Call& c, std::string_view count) {
  return c.expr(lower::count_up(c.b, c.value(count))).to(DType::kFloat64);
}

// The second half counts back from the end, so that both ends are exact.
Expr evenly_spaced(const Call& c) {
  const Expr index = counted(c, "steps");
  const Expr start = c.value("start", DType::kFloat64);
  const Expr end = c.value("end", DType::kFloat64);
  const Expr last = c.value("steps", DType::kFloat64) - 1;
  const Expr step = (end - start) / last.max(1);
  return (start + step * index).where(index * 2 <= last, end - step * (last - index));
}

Value eye(Call& c) {
  return counted(c, "n").column().equals(counted(c, c.has("m") ? "m" : "n")).to(c.dtype(DType::kFloat32));
}

template <bool kIsUpper>
Value triangle_indices(Call& c) {
  const Expr diagonal = counted(c, "col") - counted(c, "row").column();
  const Expr is_inside = kIsUpper ? diagonal >= c.value("offset") : diagonal <= c.value("offset");
  return c.b.transpose(c.b.emit(Op::kNonZero, {}, {is_inside}, c.dtype(kIndex)), {1, 0});
}

// a[0] - a[1] cos(t) + a[2] cos(2 t), over one turn.
Value cosine_window(const Call& c, const std::array<double, 3>& a) {
  const Expr length = c.value("window_length", DType::kFloat64);
  const Expr turn = counted(c, "window_length") * (2 * std::numbers::pi) / (length - (c.flag("periodic") ? 0 : 1));
  const Expr window = turn.apply(UnaryFn::kCos) * -a[1] + (turn * 2).apply(UnaryFn::kCos) * a[2] + a[0];
  return window.unless(length.equals(1), 1).to(c.dtype(DType::kFloat32));
}

constexpr Mapping kMappings[] = {
    {"arange", "start end step? dtype?", arange},
    {"arange", "end dtype?", arange},
    {"as_tensor", "data dtype?", as_tensor},
    {"blackman_window", "window_length periodic=1 dtype?", [](Call& c) { return cosine_window(c, {0.42, 0.5, 0.08}); }},
    {"copy", "self:t src non_blocking?", copy_into},
    {"empty zeros", "size dtype?", fill<0>},
    {"empty_like zeros_like zero", "self dtype?", fill<0>},
    {"empty_permuted", "size physical_layout dtype?", fill<0>},
    {"empty_strided", "size stride dtype?", fill<0>},
    {"eye", "n m? dtype?", eye},
    {"fill full_like", "self fill_value dtype?", fill<0>},
    {"full", "size fill_value dtype?", fill<0>},
    {"hamming_window", "window_length periodic=1 alpha=0.54 beta=0.46 dtype?",
     [](Call& c) { return cosine_window(c, {c.real("alpha"), c.real("beta"), 0}); }},
    {"hann_window", "window_length periodic=1 dtype?", [](Call& c) { return cosine_window(c, {0.5, 0.5, 0}); }},
    {"linspace", "start end steps dtype?",
     [](Call& c) -> Value { return evenly_spaced(c).to(c.dtype(DType::kFloat32)); }},
    {"logspace", "start end steps base=10 dtype?",
     [](Call& c) -> Value {
       return c.value("base", DType::kFloat64).apply(BinaryFn::kPower, evenly_spaced(c)).to(c.dtype(DType::kFloat32));
     }},
    {"new_empty new_zeros", "self size dtype?", fill<0>},
    {"new_full", "self size fill_value dtype?", fill<0>},
    {"new_ones", "self size dtype?", fill<1>},
    {"ones", "size dtype?", fill<1>},
    {"ones_like", "self dtype?", fill<1>},
    {"scalar_tensor", "s dtype?", [](Call& c) -> Value { return c.value("s", c.dtype(DType::kFloat32)); }},
    {"tensor", "data dtype?", from_data},
    {"tril_indices", "row col offset=0 dtype?", triangle_indices<false>},
    {"triu_indices", "row col offset=0 dtype?", triangle_indices<true>},
};

}  // namespace

Mappings factory_mappings() { return kMappings; }

}  // namespace thimble::torch
