#include "graph/builder.h"

#include "graph/evaluate.h"
#include "graph/known_elements.h"
#include "graph/partial_shapes.h"
#include "graph/quota.h"
#include "ops/movement.h"

namespace thimble {
namespace {

void check_encoding(const Encoding& encoding) {
  expect(encoding.scales.size() == encoding.zero_points.size(), "a tensor has {} scales but {} zero points",
         encoding.scales.size(), encoding.zero_points.size());
  expect(!encoding.is_quantized() || is_integer(encoding.type), "a {} tensor cannot be quantized", encoding.type);
  for (const float scale : encoding.scales) {
    expect(scale > 0 && std::isfinite(scale), "a quantization scale is not positive and finite");
  }
  for (const int32_t zero_point : encoding.zero_points) {
    expect(zero_point >= min_value(encoding.type) && zero_point <= max_value(encoding.type),
           "zero point {} does not fit {}", zero_point, encoding.type);
  }
}

// Holds any element type, aligned.
Constant own_bytes(size_t size) {
  Constant constant = Constant::own(std::vector<uint64_t>(ceil_div(size, sizeof(uint64_t))));
  constant.bytes = constant.bytes.first(size);
  return constant;
}

template <class T, class Load>
std::optional<std::vector<T>> read_elements(const ValueInfo& info, Load load) {
  if (!info.constant) return std::nullopt;
  Tensor tensor;
  info.describe(tensor);
  std::vector<T> elements(static_cast<size_t>(tensor.elements()));
  for (size_t index = 0; index < elements.size(); ++index) elements[index] = load(tensor, static_cast<int64_t>(index));
  return elements;
}

// The permuted dims, if only those of size 1 move. That spares 1x1 filters a copy.
std::optional<Dims> dims_in_same_order(const Dims& dims, const Dims& permutation) {
  if (!std::ranges::is_permutation(permutation, iota(0, std::ssize(dims))) || !keeps_element_order(dims, permutation)) {
    return std::nullopt;
  }
  Dims permuted;
  for (const int64_t axis : permutation) permuted.push_back(dims[axis]);
  return permuted;
}

}  // namespace

Builder Builder::subgraph() const {
  module_.graphs.emplace_back();
  Builder inner(module_, static_cast<uint32_t>(module_.graphs.size() - 1));
  inner.name_ = name_;
  return inner;
}

int Builder::rank(Value value) const {
  const std::optional<Dims>& dims = info(value).dims;
  if (!dims) throw Error(unsupported("the rank of an input must be known before the model runs"));
  return static_cast<int>(dims->size());
}

int64_t Builder::static_dim(Value value, int axis) const {
  const std::optional<Dims>& dims = info(value).dims;
  if (!dims) return kUnknownDim;
  const int64_t place = axis < 0 ? axis + std::ssize(*dims) : axis;
  expect(place >= 0 && place < std::ssize(*dims), "a tensor of rank {} has no axis {}", dims->size(), axis);
  return (*dims)[place];
}

std::optional<Dims> Builder::known_ints(Value value) const {
  expect(is_integer(type(value)) || type(value) == DType::kBool, "integers are needed, not {}", type(value));
  return read_elements<int64_t>(info(value), load_int);
}

std::optional<std::vector<double>> Builder::known_reals(Value value) const {
  expect(is_real(type(value)), "real numbers are needed, not {}", type(value));
  return read_elements<double>(info(value), load_real);
}

// No tensor can have a dimension past the limit, and arithmetic on one could overflow.
void Builder::assume_dims(Value value, const Dims& dims) {
  std::optional<Dims>& known = graph_[value].dims;
  if (!known) known = Dims(dims.size(), kUnknownDim);
  for (size_t axis = 0; axis < dims.size() && known->size() == dims.size(); ++axis) {
    if ((*known)[axis] < 0) (*known)[axis] = dims[axis] >= 0 && dims[axis] <= kMaxElements ? dims[axis] : kUnknownDim;
  }
}

Value Builder::input(const Encoding& encoding, std::optional<Dims> dims) {
  check_encoding(encoding);
  const Value value = graph_.inputs.emplace_back(graph_.add({encoding}));
  if (dims) assume_dims(value, *dims);
  return value;
}

Value Builder::constant(const Encoding& encoding, Dims dims, Constant data) {
  check_encoding(encoding);
  expect(Shape(dims).is_valid(), "a constant's shape {} is negative or too large", Shape(dims));
  if (reinterpret_cast<uintptr_t>(data.bytes.data()) % std::min<size_t>(element_size(encoding.type), sizeof(void*)) !=
      0) {
    const Constant unaligned = std::exchange(data, own_bytes(data.bytes.size()));
    copy_bytes(const_cast<std::byte*>(data.bytes.data()), unaligned.bytes.data(), unaligned.bytes.size());
  }
  const size_t size = data.bytes.size();
  // With no other owner, it was made for the occasion.
  if (data.owner.use_count() == 1) data = Quota::counted(std::move(data), size);
  ValueInfo info = {encoding, std::move(dims), std::move(data)};
  Tensor tensor;
  info.describe(tensor);
  check(tensor.check_shape());
  expect(tensor.bytes() == size, "a constant {} {} has {} bytes instead of {}", tensor.type, tensor.shape, size,
         tensor.bytes());
  return graph_.add(std::move(info));
}

Value Builder::ints(const Dims& values, DType type) {
  const Value made = constant(type, {std::ssize(values)}, own_bytes(values.size() * element_size(type)));
  Tensor tensor;
  info(made).describe(tensor);
  for (int64_t index = 0; index < std::ssize(values); ++index) {
    store_int(tensor, index, std::clamp(values[index], min_value(type), max_value(type)));
  }
  return made;
}

Value Builder::scalar(double value, const Encoding& encoding) {
  expect(is_real(encoding.type), "real numbers are needed, not {}", encoding.type);
  const Value made = constant(encoding, {}, own_bytes(element_size(encoding.type)));
  Tensor tensor;
  info(made).describe(tensor);
  store_real(tensor, 0, value);
  return made;
}

uint32_t Builder::variable(Value first) {
  expect(is_constant(first), "a variable's first value must be a constant");
  module_.variables.push_back(info(first));
  return static_cast<uint32_t>(module_.variables.size() - 1);
}

Values Builder::emit_many(Op op, AttrWords attrs, Values inputs, const std::vector<Encoding>& outputs) {
  const OpTraits& rule = traits(op);
  while (inputs.size() > rule.required_inputs && rule.max_inputs != kAny && inputs.back() == Value::kAbsent) {
    inputs.pop_back();
  }
  const size_t required = rule.max_inputs == kAny ? inputs.size() : rule.required_inputs;
  expect(inputs.size() >= rule.required_inputs && (rule.max_inputs == kAny || inputs.size() <= rule.max_inputs) &&
             std::count(inputs.data(), inputs.data() + required, Value::kAbsent) == 0 &&
             (rule.outputs == kAny || outputs.size() == rule.outputs),
         "{} has the wrong number of inputs or outputs", rule.name);

  Quota::spend(inputs.size() + name_.size() / 16);
  GraphNode node = {op, name_, std::move(attrs), std::move(inputs), {}};
  for (const Encoding& encoding : outputs) {
    check_encoding(encoding);
    node.outputs.push_back(graph_.add({encoding}));
  }
  if (fold_constants(graph_, node)) return node.outputs;
  if (!infer_static_shapes(graph_, node)) infer_partial_shapes(graph_, node);
  if (fold_known_elements(graph_, node)) return node.outputs;
  for (const Value output : node.outputs) graph_[output].producer = static_cast<int32_t>(graph_.nodes.size());
  return graph_.nodes.emplace_back(std::move(node)).outputs;
}

Value Builder::emit(Op op, AttrWords attrs, Values inputs, const std::optional<Encoding>& output) {
  expect(output || (!inputs.empty() && inputs[0] != Value::kAbsent), "{} lacks an input", traits(op).name);
  const Encoding result = output ? *output : traits(op).has(kBoolResult) ? DType::kBool : encoding(inputs[0]);
  return emit_many(op, std::move(attrs), std::move(inputs), {result})[0];
}

Value Builder::unary(UnaryFn function, Value x, float alpha, float beta) {
  const bool is_test = function == UnaryFn::kIsNan || function == UnaryFn::kIsInf || function == UnaryFn::kIsFinite;
  return emit(Op::kUnary, UnaryAttrs{function, alpha, beta}, {x}, is_test ? DType::kBool : encoding(x));
}

Value Builder::binary(BinaryFn function, Value a, Value b) { return emit(Op::kBinary, BinaryAttrs{function}, {a, b}); }

Value Builder::compare(CompareFn function, Value a, Value b) {
  return emit(Op::kCompare, CompareAttrs{function}, {a, b});
}

Value Builder::select(Value condition, Value a, Value b) {
  return emit(Op::kSelect, {}, {condition, a, b}, encoding(a));
}

Value Builder::cast(Value x, const Encoding& to) { return encoding(x) == to ? x : emit(Op::kCast, {}, {x}, to); }

Value Builder::reduce(ReduceFn function, Value x, Value axes, bool keep_dims) {
  return emit(Op::kReduce, ReduceAttrs{function, keep_dims ? 1 : 0}, {x, axes});
}

Value Builder::shape(Value x, DType type) { return emit(Op::kShape, {}, {x}, type); }

Value Builder::dim(Value x, int axis) {
  const int64_t known = static_dim(x, axis);
  return known >= 0 ? ints({known}) : gather(shape(x), ints({axis}));
}

Value Builder::reshape(Value x, Value shape) { return emit(Op::kReshape, ReshapeAttrs{}, {x, shape}); }

Value Builder::squeeze(Value x, const Dims& axes) { return axes.empty() ? x : emit(Op::kSqueeze, {}, {x, ints(axes)}); }

Value Builder::unsqueeze(Value x, const Dims& axes) {
  return axes.empty() ? x : emit(Op::kUnsqueeze, {}, {x, ints(axes)});
}

Value Builder::transpose(Value x, const Dims& permutation) {
  Encoding moved = encoding(x);
  if (moved.scales.size() > 1) {
    moved.axis =
        static_cast<int32_t>(std::find(permutation.begin(), permutation.end(), moved.axis) - permutation.begin());
  }
  const Value whole = moved.scales.size() > 1 ? emit(Op::kReinterpret, {}, {x}, moved.type) : x;
  const std::optional<Dims> dims = is_constant(x) ? dims_in_same_order(*info(x).dims, permutation) : std::nullopt;
  const Value result = dims ? reshape(whole, *dims) : emit(Op::kTranspose, {}, {whole, ints(permutation)});
  return whole == x ? result : emit(Op::kReinterpret, {}, {result}, moved);
}

Value Builder::broadcast(Value x, Value shape) { return emit(Op::kBroadcast, {}, {x, shape}); }

Value Builder::slice(Value x, int axis, int64_t begin, int64_t end) {
  return emit(Op::kSlice, {}, {x, ints({begin}), ints({end}), Value::kAbsent, ints({axis})});
}

Value Builder::concat(const Values& parts, int axis) {
  return parts.size() == 1 ? parts[0] : emit(Op::kConcat, AxisAttrs{axis}, parts);
}

Value Builder::gather(Value x, Value indices, int axis) { return emit(Op::kGather, GatherAttrs{axis}, {x, indices}); }

}  // namespace thimble
