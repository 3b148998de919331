#include "ops/suppression.h"

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/order.h"

namespace thimble {
namespace {

struct Candidate {
  float low[2];
  float high[2];
  float score;
  int32_t compared;  // with how many of the kept boxes

  float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

float intersection_over_union(const Candidate& a, const Candidate& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  float shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    shared *= std::max(std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]), 0.0F);
  }
  return shared / (a.area() + b.area() - shared);
}

float scalar_or(const Node& node, size_t input, float absent) {
  const Tensor* tensor = node.optional_input(input);
  return tensor != nullptr ? static_cast<float>(load_real(*tensor, 0)) : absent;
}

class Suppressor {
 public:
  Suppressor(const Node& node, std::span<Candidate> candidates, std::span<int32_t> storage)
      : node_(node),
        attrs_(node.attrs<SuppressBoxesAttrs>()),
        overlap_threshold_(scalar_or(node, 3, 0)),
        score_threshold_(scalar_or(node, 4, -INFINITY)),
        sigma_(scalar_or(node, 5, 0)),
        candidates_(candidates),
        storage_(storage) {}

  // `boxes` is where the row's start in input 0.
  Status run_row(int64_t row, int64_t boxes, const Workspace& workspace) {
    const int64_t limit = node_.output().shape.back();
    boxes_ = boxes;
    kept_start_ = row * limit;
    load(row);
    const auto compare = [&](int32_t a, int32_t b) {
      if (candidates_[a].score == candidates_[b].score) return Order::kEqual;
      return candidates_[a].score > candidates_[b].score ? Order::kLess : Order::kGreater;
    };
    int32_t kept = 0;
    for (Ranking ranking(storage_, compare); kept < limit && !ranking.empty();) {
      const int32_t index = ranking.take();
      Candidate& candidate = candidates_[index];
      const float before = candidate.score;
      if (before <= score_threshold_) break;
      THIMBLE_TRY(workspace.spend(1 + kept - candidate.compared));
      if (!survives(index, kept)) continue;
      if (candidate.score == before) {
        store(kept++, index, before);
      } else {
        ranking.put_back(index);
      }
    }
    store_int(node_.output(2), row, kept);
    for (; kept < limit; ++kept) store(kept, 0, 0);
    return {};
  }

 private:
  void load(int64_t row) {
    int64_t score_at = row * std::ssize(candidates_);
    int64_t box_at = boxes_;
    for (Candidate& candidate : candidates_) {
      const auto score = static_cast<float>(load_real(node_.input(1), score_at++));
      candidate.score = std::isnan(score) ? -INFINITY : score;
      candidate.compared = 0;
      for (int axis = 0; axis < 2 && attrs_.given_overlaps == 0; ++axis) {
        const auto one = static_cast<float>(load_real(node_.input(0), box_at + axis));
        const auto other = static_cast<float>(load_real(node_.input(0), box_at + axis + 2));
        candidate.low[axis] = std::min(one, other);
        candidate.high[axis] = std::max(one, other);
      }
      box_at += 4;
    }
  }

  // Weighs a candidate against the boxes kept since it last came up.
  bool survives(int32_t index, int32_t kept) {
    Candidate& candidate = candidates_[index];
    const bool is_hard = !(sigma_ > 0) || attrs_.soft_and_hard != 0;
    for (int32_t i = kept - 1; i >= candidate.compared; --i) {
      const auto other = static_cast<size_t>(load_int(node_.output(0), kept_start_ + i));
      const int64_t given_at = boxes_ + index * std::ssize(candidates_) + static_cast<int64_t>(other);
      const float overlap = attrs_.given_overlaps != 0 ? static_cast<float>(load_real(node_.input(0), given_at))
                                                       : intersection_over_union(candidate, candidates_[other]);
      if (is_hard && (attrs_.suppress_equal != 0 ? overlap >= overlap_threshold_ : overlap > overlap_threshold_)) {
        return false;
      }
      if (sigma_ > 0) candidate.score *= std::exp(-0.5F / sigma_ * overlap * overlap);
    }
    candidate.compared = kept;
    return candidate.score > score_threshold_;
  }

  void store(int32_t place, int32_t index, float score) const {
    store_int(node_.output(0), kept_start_ + place, index);
    store_real(node_.output(1), kept_start_ + place, score);
  }

  const Node& node_;
  SuppressBoxesAttrs attrs_;
  float overlap_threshold_;
  float score_threshold_;
  float sigma_;
  std::span<Candidate> candidates_;
  std::span<int32_t> storage_;
  int64_t boxes_ = 0;
  int64_t kept_start_ = 0;
};

Shape leading(const Shape& shape, int dropped) { return Shape(std::span(shape.begin(), shape.end() - dropped)); }

}  // namespace

Status infer_suppress_boxes(const Node& node) {
  const Shape& boxes = node.input(0).shape;
  const Shape& scores = node.input(1).shape;
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_indices(node.output(0), "the indices"));
  THIMBLE_REQUIRE(element_size(node.output(0).type) >= 4, "the indices must have at least 32 bits");
  THIMBLE_TRY(require_indices(node.output(2), "the counts"));
  for (size_t input = 3; input < node.inputs.size(); ++input) {
    const Tensor* scalar = node.optional_input(input);
    THIMBLE_REQUIRE(scalar == nullptr || scalar->elements() == 1, "input {} must be one number", input);
  }
  Shape rows;
  const bool fits = boxes.rank() >= 2 && scores.rank() >= 1 && boxes[boxes.rank() - 2] == scores.back() &&
                    boxes.back() == (node.attrs<SuppressBoxesAttrs>().given_overlaps != 0 ? scores.back() : 4) &&
                    broadcast_shapes(leading(boxes, 2), leading(scores, 1), rows).ok() && rows == leading(scores, 1);
  THIMBLE_REQUIRE(fits, "boxes of shape {} do not fit scores of shape {}", boxes, scores);
  int64_t limit = 0;
  THIMBLE_TRY(read_int(node.input(2), "the limit", limit));
  THIMBLE_REQUIRE(limit >= 0, "a limit of {} boxes is negative", limit);
  node.output(2).shape = rows;
  rows.push_back(std::min(limit, scores.back()));
  node.output(0).shape = node.output(1).shape = rows;
  return {};
}

Status evaluate_suppress_boxes(const Node& node, Workspace& workspace) {
  const Shape& boxes = node.input(0).shape;
  const int64_t count = node.input(1).shape.back();
  std::span<Candidate> candidates;
  std::span<int32_t> storage;
  THIMBLE_TRY(workspace.scratch.make(candidates, static_cast<uint64_t>(count)));
  THIMBLE_TRY(workspace.scratch.make(storage, static_cast<uint64_t>(count)));
  Suppressor suppressor(node, candidates, storage);
  Cursor box_set = Cursor::broadcasting(leading(boxes, 2), node.output(2).shape);
  for (int64_t row = 0; row < node.output(2).elements(); ++row) {
    THIMBLE_TRY(suppressor.run_row(row, box_set.next() * count * boxes.back(), workspace));
  }
  return {};
}

}  // namespace thimble
