#include "graph/partial_shapes.h"

#include "graph/partial_dims.h"
#include "ops/attention.h"
#include "ops/conv.h"
#include "ops/custom.h"
#include "ops/fft.h"
#include "ops/indexing.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/search.h"

namespace thimble::partial {
namespace {

// The rules give up on a node that cannot be valid, rather than throw, since no run may reach it.

// Drops the axes that input 1 lists, or makes them 1.
Partial collapsed(const Facts& facts, bool keeps_dims) {
  const Partial x = facts.dims(0);
  const Elements listed = facts.elements(1);
  const std::optional<Dims> axes = all_known(listed);
  if (!x || (!axes && keeps_dims)) return rank_only(x);
  if (!axes) return listed && listed->size() == 1 ? rank_only(x, -1) : std::nullopt;
  Dims dims;
  for (size_t axis = 0; axis < x->size(); ++axis) {
    const bool stays = std::none_of(axes->begin(), axes->end(), [&](int64_t one) { return find_axis(one, x) == axis; });
    if (stays || keeps_dims) dims.push_back(stays ? (*x)[axis] : 1);
  }
  return dims;
}

Partial reduce_dims(const Facts& facts) {
  const bool keeps_dims = facts.attrs<ReduceAttrs>().keep_dims != 0;
  if (facts.has(1)) return collapsed(facts, keeps_dims);
  if (!keeps_dims) return Dims();
  const Partial x = facts.dims(0);
  return x ? Partial(Dims(x->size(), 1)) : std::nullopt;
}

// The size that a reshape's -1 stands for. An open dimension of x cancels out if the new shape copies it.
int64_t remaining_size(const Facts& facts, const std::vector<Element>& asked, const Dims& dims, size_t open_axis) {
  Partial x = facts.dims(0);
  if (!x) return kUnknownDim;
  Dims divisors;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Element& element = asked[axis];
    if (dims[axis] == kUnknownDim && element.tensor == facts.node().inputs[0] && x->at(element.axis) == kUnknownDim &&
        facts.attrs<ReshapeAttrs>().zero_keeps_dim == 0) {
      (*x)[element.axis] = 1;
    } else if (axis != open_axis) {
      divisors.push_back(dims[axis]);
    }
  }
  const Shape whole(*x);
  const Shape known(divisors);
  const bool divides = whole.is_valid() && known.is_valid() && whole.elements() > 0 && known.elements() > 0;
  return divides ? whole.elements() / known.elements() : kUnknownDim;
}

Partial reshape_dims(const Facts& facts) {
  const Elements asked = facts.elements(1);
  if (!asked) return std::nullopt;
  const Dims x = facts.dims(0).value_or(Dims());
  Dims dims;
  for (const Element& element : *asked) {
    const bool keeps = element.number == 0 && facts.attrs<ReshapeAttrs>().zero_keeps_dim != 0;
    const int64_t kept = dims.size() < x.size() ? x[dims.size()] : kUnknownDim;
    dims.push_back(keeps ? kept : bounded(element.number.value_or(kUnknownDim)));
  }
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if ((*asked)[axis].number == -1) dims[axis] = remaining_size(facts, *asked, dims, axis);
  }
  return dims;
}

Partial unsqueeze_dims(const Facts& facts) {
  const Partial x = facts.dims(0);
  const Elements listed = facts.elements(1);
  if (!x || !listed) return std::nullopt;
  Dims dims(x->size() + listed->size(), kUnknownDim);
  const std::optional<Dims> axes = all_known(listed);
  if (!axes) return dims;
  for (const int64_t axis : *axes) dims = with_dim(dims, axis, 1).value_or(dims);
  auto next = x->begin();
  for (int64_t& dim : dims) {
    if (dim == kUnknownDim && next != x->end()) dim = *next++;
  }
  return dims;
}

Partial transpose_dims(const Facts& facts) {
  Partial x = facts.dims(0);
  if (!facts.has(1)) return x ? Partial(Dims(x->rbegin(), x->rend())) : x;
  const Elements order = facts.elements(1);
  if (!order) return rank_only(x);
  Dims dims;
  for (const Element& element : *order) {
    const std::optional<size_t> source = element.number ? find_axis(*element.number, x) : std::nullopt;
    dims.push_back(x && source ? (*x)[*source] : kUnknownDim);
  }
  return dims;
}

Partial slice_dims(const Facts& facts) {
  Partial dims = facts.dims(0);
  const Elements begin = facts.elements(1);
  if (!dims || !begin) return rank_only(dims);
  const auto list = [&](size_t input, std::optional<int64_t> absent) {
    std::vector<Element> elements(begin->size(), {absent});
    if (facts.has(input)) elements = facts.elements(input).value_or(std::vector<Element>());
    elements.resize(begin->size());
    return elements;
  };
  const std::vector<Element> end = list(2, {});
  const std::vector<Element> steps = list(3, 1);
  const std::vector<Element> axes = list(4, {});
  for (size_t entry = 0; entry < begin->size(); ++entry) {
    const std::optional<int64_t> given = facts.has(4) ? axes[entry].number : static_cast<int64_t>(entry);
    const std::optional<size_t> axis = given ? find_axis(*given, dims) : std::nullopt;
    if (!axis) return rank_only(dims);
    int64_t& dim = (*dims)[*axis];
    const std::optional<int64_t> first = (*begin)[entry].number;
    const std::optional<int64_t> last = end[entry].number;
    const int64_t step = steps[entry].number.value_or(0);
    dim = dim >= 0 && first && last && step != 0 ? SliceRange(dim, *first, *last, step).count : kUnknownDim;
  }
  return dims;
}

Partial split_dims(const Facts& facts, size_t output) {
  const Partial x = facts.dims(0);
  const int axis = facts.attrs<AxisAttrs>().axis;
  const std::optional<size_t> place = find_axis(axis, x);
  if (!x || !place) return std::nullopt;
  const int64_t whole = (*x)[*place];
  if (!facts.has(1)) return with_dim(x, axis, whole < 0 ? whole : whole / std::ssize(facts.node().outputs));
  int64_t size = facts.size(1, output);
  const Dims sizes = facts.numbers(1).value_or(Dims());
  if (size < 0 && whole >= 0 && !sizes.empty()) {
    size = whole;
    for (const int64_t other : sizes) size -= std::clamp<int64_t>(other, 0, whole);
  }
  return with_dim(x, axis, size);
}

Partial concat_dims(const Facts& facts) {
  const int axis = facts.attrs<AxisAttrs>().axis;
  Partial dims;
  int64_t total = 0;
  for (size_t input = 0; input < facts.node().inputs.size(); ++input) {
    const Partial own = facts.dims(input);
    const std::optional<size_t> place = find_axis(axis, own);
    total = own && place && total >= 0 && (*own)[*place] >= 0 ? total + (*own)[*place] : kUnknownDim;
    if (!dims) dims = own;
    for (size_t other = 0; own && dims && other < std::min(own->size(), dims->size()); ++other) {
      (*dims)[other] = std::max((*dims)[other], (*own)[other]);
    }
  }
  return with_dim(dims, axis, total);
}

Partial pad_dims(const Facts& facts) {
  const Elements amounts = facts.elements(1);
  if (!amounts) return rank_only(facts.dims(0));
  Dims dims = facts.dims(0, amounts->size() / 2);
  for (size_t side = 0; side < 2 * dims.size(); ++side) {
    const std::optional<int64_t> amount = (*amounts)[side].number;
    int64_t& dim = dims[side / 2];
    dim = dim >= 0 && amount ? bounded(dim + std::clamp(*amount, -2 * kMaxElements, 2 * kMaxElements)) : kUnknownDim;
  }
  return dims;
}

Partial gather_dims(const Facts& facts) {
  const auto attrs = facts.attrs<GatherAttrs>();
  const Partial x = facts.dims(0);
  const std::optional<size_t> place = find_axis(attrs.axis, x);
  if (!place) return std::nullopt;
  const auto axis = static_cast<int64_t>(*place);
  return join({part(x, 0, axis), part(facts.dims(1), attrs.batch_dims), part(x, axis + 1)});
}

Partial gather_nd_dims(const Facts& facts) {
  const Partial indices = facts.dims(1);
  if (!indices || indices->empty() || indices->back() < 0) return std::nullopt;
  return join({part(indices, 0, -1), part(facts.dims(0), facts.attrs<GatherNdAttrs>().batch_dims + indices->back())});
}

Partial bitcast_dims(const Facts& facts) {
  const auto from = static_cast<int64_t>(element_size(facts.graph()[facts.node().inputs[0]].encoding.type));
  const auto to = static_cast<int64_t>(element_size(facts.graph()[facts.node().outputs[0]].encoding.type));
  if (from == to) return facts.dims(0);
  return from < to ? part(facts.dims(0), 0, -1) : join({facts.dims(0), Dims{from / to}});
}

int64_t window_count(Padding padding, const WindowAxis& axis, int64_t input, int64_t taps, bool round_up) {
  Sweep sweep;
  return input >= 0 && settle_window(padding, axis, input, taps, round_up, sweep).ok() ? sweep.output : kUnknownDim;
}

Dims conv_dims(const Facts& facts) {
  const Window window = facts.attrs<ConvAttrs>().window;
  const Dims x = facts.dims(0, 4);
  const Dims filter = facts.dims(1, 4);
  const auto size = [&](size_t axis, const WindowAxis& along) {
    if (facts.node().op == Op::kConv) return window_count(window.padding, along, x[axis], filter[axis], false);
    if (facts.has(3)) return facts.size(3, axis - 1);
    return x[axis] < 0 || filter[axis] < 0 ? kUnknownDim
                                           : transposed_size(window.padding, along, x[axis], filter[axis]);
  };
  return {x[0], size(1, window.y), size(2, window.x), filter[0]};
}

Dims pool_dims(const Facts& facts) {
  const auto attrs = facts.attrs<PoolAttrs>();
  const Window& window = attrs.window;
  const Dims x = facts.dims(0, 4);
  return {x[0], window_count(window.padding, window.y, x[1], attrs.height, attrs.round_up != 0),
          window_count(window.padding, window.x, x[2], attrs.width, attrs.round_up != 0), x[3]};
}

Partial matmul_dims(const Facts& facts) {
  const auto attrs = facts.attrs<MatMulAttrs>();
  const Partial a = facts.dims(0);
  const Partial b = facts.dims(1);
  return join({broadcast(part(a, 0, -2), part(b, 0, -2)), attrs.transpose_a != 0 ? part(a, -1) : part(a, -2, -1),
               attrs.transpose_b != 0 ? part(b, -2, -1) : part(b, -1)});
}

Partial attention_dims(const Facts& facts) {
  const auto swap_heads = [&](int operand, Partial dims) {
    if (dims && dims->size() >= 3 && ((facts.attrs<AttentionAttrs>().heads_after_rows >> operand) & 1) != 0) {
      std::swap(dims->end()[-3], dims->end()[-2]);
    }
    return dims;
  };
  Partial batch = Dims();
  for (int operand = 0; operand < kAttentionOutput && facts.has(operand); ++operand) {
    const Partial dims = swap_heads(operand, facts.dims(operand));
    if (!dims || dims->size() > 2) batch = broadcast(batch, part(dims, 0, -2));
  }
  const Partial rows = part(swap_heads(kQueries, facts.dims(kQueries)), -2, -1);
  return swap_heads(kAttentionOutput, join({batch, rows, part(facts.dims(kValues), -1)}));
}

Partial fft_dims(const Facts& facts) {
  const FftKind kind = facts.attrs<FftAttrs>().kind;
  const Partial x = facts.dims(0);
  if (!x || x->empty()) return std::nullopt;
  int64_t length = kind == FftKind::kRealInverse ? 2 * (x->back() - 1) : x->back();
  if (facts.has(1)) length = facts.size(1);
  return with_dim(x, -1, kind == FftKind::kRealForward && length > 0 ? length / 2 + 1 : length);
}

Partial suppression_dims(const Facts& facts, size_t output) {
  const Partial scores = facts.dims(1);
  if (!scores || scores->empty()) return std::nullopt;
  return output == 2 ? part(scores, 0, -1) : with_dim(scores, -1, std::min(scores->back(), facts.size(2)));
}

Partial segment_dims(const Facts& facts) {
  const Partial ids = facts.dims(1);
  return ids ? join({Dims{facts.size(2)}, part(facts.dims(0), std::ssize(*ids))}) : std::nullopt;
}

Partial unique_dims(const Facts& facts, size_t output) {
  if (output == 0) return with_dim(facts.dims(0), 0, kUnknownDim);
  return (output == 1 ? part(facts.dims(0), 0, 1) : std::nullopt).value_or(Dims{kUnknownDim});
}

Partial custom_dims(const Facts& facts, size_t output) {
  const AssumedShape assumed = assumed_shape(facts.node().attr_words, output);
  return assumed.has_rank ? Partial(Dims(assumed.dims.begin(), assumed.dims.end())) : std::nullopt;
}

int64_t rank_of(const Partial& dims) { return dims ? std::ssize(*dims) : kUnknownDim; }

Partial output_dims(const Facts& facts, size_t output) {
  // clang-format off
  switch (facts.node().op) {
    case Op::kUnary:
    case Op::kCast:
    case Op::kReinterpret:
    case Op::kSoftmax:
    case Op::kNormalize:
    case Op::kScan:
    case Op::kScatterNd:      return facts.dims(0);
    case Op::kGatherElements:
    case Op::kSearchSorted:   return facts.dims(1);
    case Op::kBinary:
    case Op::kCompare:        return broadcast(facts.dims(0), facts.dims(1));
    case Op::kSelect:         return broadcast(facts.dims(0), broadcast(facts.dims(1), facts.dims(2)));
    case Op::kConv:
    case Op::kTransposeConv:  return conv_dims(facts);
    case Op::kFullyConnected: return with_dim(facts.dims(0), -1, facts.dims(1, 2)[0]);
    case Op::kMatMul:         return matmul_dims(facts);
    case Op::kAttention:      return attention_dims(facts);
    case Op::kPool:           return pool_dims(facts);
    case Op::kResize:         return Dims{facts.dims(0, 4)[0], facts.size(1), facts.size(1, 1), facts.dims(0, 4)[3]};
    case Op::kCropAndResize:  return Dims{facts.dims(2, 1)[0], facts.size(3), facts.size(3, 1), facts.dims(0, 4)[3]};
    case Op::kReduce:         return reduce_dims(facts);
    case Op::kSegmentReduce:  return segment_dims(facts);
    case Op::kArgReduce:      return collapsed(facts, facts.attrs<ArgReduceAttrs>().keep_dims != 0);
    case Op::kTopK:           return with_dim(facts.dims(0), facts.attrs<TopKAttrs>().axis, facts.size(1));
    case Op::kNonZero:        return Dims{kUnknownDim, rank_of(facts.dims(0))};
    case Op::kUnique:         return unique_dims(facts, output);
    case Op::kSuppressBoxes:  return suppression_dims(facts, output);
    case Op::kFft:            return fft_dims(facts);
    case Op::kRange:          return Dims{kUnknownDim};
    case Op::kRandom:         return facts.sizes(0);
    case Op::kShape:          return Dims{rank_of(facts.dims(0))};
    case Op::kReshape:        return reshape_dims(facts);
    case Op::kSqueeze:        return facts.has(1) ? collapsed(facts, false) : std::nullopt;
    case Op::kUnsqueeze:      return unsqueeze_dims(facts);
    case Op::kBitcast:        return bitcast_dims(facts);
    case Op::kTranspose:      return transpose_dims(facts);
    case Op::kBroadcast:      return broadcast(facts.dims(0), facts.sizes(1));
    case Op::kSlice:          return slice_dims(facts);
    case Op::kSplit:          return split_dims(facts, output);
    case Op::kConcat:         return concat_dims(facts);
    case Op::kPad:            return pad_dims(facts);
    case Op::kGather:         return gather_dims(facts);
    case Op::kGatherNd:       return gather_nd_dims(facts);
    case Op::kCustom:
    case Op::kCustomDynamic:  return custom_dims(facts, output);
    default:                  return std::nullopt;
  }
  // clang-format on
}

}  // namespace
}  // namespace thimble::partial

namespace thimble {

void infer_partial_shapes(Graph& graph, const GraphNode& node) {
  for (size_t output = 0; output < node.outputs.size(); ++output) {
    std::optional<Dims> found = partial::output_dims(partial::Facts(graph, node), output);
    if (!found || found->size() > kMaxRank) continue;
    // What the source has promised stays.
    std::optional<Dims>& known = graph[node.outputs[output]].dims;
    const bool merges = known && known->size() == found->size();
    for (size_t axis = 0; axis < found->size(); ++axis) {
      int64_t& dim = (*found)[axis];
      if (partial::bounded(dim) == kUnknownDim) dim = merges ? (*known)[axis] : kUnknownDim;
    }
    known = std::move(found);
  }
}

}  // namespace thimble
