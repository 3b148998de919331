// Only the boxes that come up in the ranking are decoded, and only the scores that can matter are dequantized.
#include "ops/detection.h"

#include "ops/checks.h"
#include "ops/order.h"

namespace thimble {
namespace {

enum Output : uint8_t { kBoxes, kClasses, kScores, kCount };

struct Candidate {
  float score;
  int32_t anchor;
  int32_t label;
};

float area(const float* box) { return (box[2] - box[0]) * (box[3] - box[1]); }

float overlap(const float* a, const float* b) {
  if (area(a) <= 0 || area(b) <= 0) return 0;
  const float shared = std::max(std::min(a[2], b[2]) - std::max(a[0], b[0]), 0.0F) *
                       std::max(std::min(a[3], b[3]) - std::max(a[1], b[1]), 0.0F);
  return shared / (area(a) + area(b) - shared);
}

Order by_falling_score(float a, float b) { return a == b ? Order::kEqual : a > b ? Order::kLess : Order::kGreater; }

// In blocks that fill a vector register; the last may overlap the one before it.
template <class T>
T greatest(const T* values, int count) {
  constexpr int kLanes = 16 / sizeof(T);
  using Block [[gnu::vector_size(16)]] = T;
  if (count < kLanes) return *std::max_element(values, values + count);
  Block best;
  copy_bytes(&best, values + count - kLanes, sizeof(Block));
  for (int first = 0; first < count - kLanes; first += kLanes) {
    Block block;
    copy_bytes(&block, values + first, sizeof(Block));
    best = block > best ? block : best;
  }
  T result = best[0];
  for (int lane = 1; lane < kLanes; ++lane) result = best[lane] > result ? best[lane] : result;
  return result;
}

class Detector {
 public:
  Detector(const Node& node, Pool& scratch)
      : node_(node),
        attrs_(node.attrs<DetectObjectsAttrs>()),
        scores_(node.input(1)),
        anchors_(static_cast<int32_t>(scores_.shape[1])),
        is_per_class_(attrs_.limit_per_class > 0),
        scratch_(scratch) {}

  Status run() {
    std::span<int32_t> storage;
    THIMBLE_TRY(find_candidates());
    THIMBLE_TRY(scratch_.make(storage, candidates_.size()));
    THIMBLE_TRY(scratch_.make(labels_, attrs_.classes));
    for (const Tensor* output : node_.outputs) std::fill_n(output->as<float>(), output->elements(), 0.0F);
    const auto compare = [&](int32_t a, int32_t b) {
      const Order order = by_falling_score(candidates_[a].score, candidates_[b].score);
      if (order != Order::kEqual || candidates_[a].label == candidates_[b].label) return order;
      return candidates_[a].label < candidates_[b].label ? Order::kLess : Order::kGreater;
    };
    for (Ranking ranking(storage, compare); taken_ < attrs_.limit && !ranking.empty();) {
      THIMBLE_TRY(scratch_.allowance()->spend(1 + taken_));
      consider(candidates_[ranking.take()]);
    }
    *out(kCount, 0) = static_cast<float>(taken_);
    return {};
  }

 private:
  float* out(Output output, int64_t place) const {
    return node_.output(output).as<float>() + place * (output == kBoxes ? 4 : 1);
  }
  int64_t place_of(int32_t taken) const { return is_per_class_ ? taken : int64_t{taken} * attrs_.classes_per_box; }
  int64_t first_score(int32_t anchor) const { return (anchor + 1) * scores_.shape[2] - attrs_.classes; }
  float score(int32_t anchor, int32_t label) const {
    return static_cast<float>(load_real(scores_, first_score(anchor) + label));
  }

  template <class T>
  float best_of(int32_t anchor) const {
    const auto best = static_cast<float>(greatest(scores_.as<const T>() + first_score(anchor), attrs_.classes));
    return (best - static_cast<float>(scores_.quantization.zero_point())) * scores_.quantization.scale();
  }

  float best_score(int32_t anchor) const {
    if (scores_.type == DType::kFloat32) return best_of<float>(anchor);
    return scores_.type == DType::kUInt8 ? best_of<uint8_t>(anchor) : best_of<int8_t>(anchor);
  }

  Status find_candidates() {
    size_t count = 0;
    THIMBLE_TRY(scratch_.make(candidates_, anchors_));
    for (int32_t anchor = 0; anchor < anchors_; ++anchor) {
      if (const float best = best_score(anchor); best >= attrs_.least_score) candidates_[count++] = {best, anchor, 0};
    }
    candidates_ = candidates_.first(count);
    if (!is_per_class_) return {};
    const std::span<const Candidate> boxes = candidates_;
    THIMBLE_TRY(scratch_.make(candidates_, uint64_t{count} * attrs_.classes));
    count = 0;
    for (const Candidate& box : boxes) {
      for (int32_t label = 0; label < attrs_.classes; ++label) {
        const float value = score(box.anchor, label);
        if (value >= attrs_.least_score) candidates_[count++] = {value, box.anchor, label};
      }
    }
    candidates_ = candidates_.first(count);
    return {};
  }

  void decode(int64_t anchor, float* box) const {
    const auto offset = [&](int field) {
      return load_real(node_.input(0), anchor * node_.input(0).shape[2] + field) / attrs_.scales[field];
    };
    for (int axis = 0; axis < 2; ++axis) {
      const double size = load_real(node_.input(2), anchor * 4 + axis + 2);
      const auto centre = static_cast<float>(offset(axis) * size + load_real(node_.input(2), anchor * 4 + axis));
      const auto half = static_cast<float>(0.5 * std::exp(offset(axis + 2)) * size);
      box[axis] = centre - half;
      box[axis + 2] = centre + half;
    }
  }

  void consider(const Candidate& candidate) {
    float box[4];
    decode(candidate.anchor, box);
    int32_t rivals = 0;
    for (int32_t other = 0; other < taken_; ++other) {
      if (is_per_class_ && *out(kClasses, other) != static_cast<float>(candidate.label)) continue;
      if (++rivals == attrs_.limit_per_class || overlap(box, out(kBoxes, place_of(other))) > attrs_.most_overlap)
        return;
    }
    const int64_t place = place_of(taken_++);
    if (is_per_class_) return store(place, box, candidate.anchor, candidate.label);
    const auto compare = [&](int32_t a, int32_t b) {
      return by_falling_score(score(candidate.anchor, a), score(candidate.anchor, b));
    };
    Ranking ranking(labels_, compare);
    for (int32_t rank = 0; rank < attrs_.classes_per_box && !ranking.empty(); ++rank) {
      store(place + rank, box, candidate.anchor, ranking.take());
    }
  }

  void store(int64_t place, const float* box, int32_t anchor, int32_t label) const {
    std::copy_n(box, 4, out(kBoxes, place));
    *out(kClasses, place) = static_cast<float>(label);
    *out(kScores, place) = score(anchor, label);
  }

  const Node& node_;
  DetectObjectsAttrs attrs_;
  const Tensor& scores_;
  int32_t anchors_;
  bool is_per_class_;
  Pool& scratch_;
  std::span<Candidate> candidates_;
  std::span<int32_t> labels_;
  int32_t taken_ = 0;
};

}  // namespace

Status infer_detect_objects(const Node& node) {
  const auto attrs = node.attrs<DetectObjectsAttrs>();
  const Shape& offsets = node.input(0).shape;
  const Tensor& scores = node.input(1);
  const Shape& anchors = node.input(2).shape;
  THIMBLE_TRY(require_real(node));
  THIMBLE_REQUIRE(attrs.classes > 0 && attrs.limit >= 0 && attrs.classes_per_box > 0, "its limits are out of range");
  THIMBLE_REQUIRE(scores.type == DType::kFloat32 || scores.is_quantized_8bit(), "the scores cannot be {}", scores.type);
  const bool fits = offsets.rank() == 3 && scores.rank() == 3 && anchors.rank() == 2 && offsets[0] == 1 &&
                    scores.shape[0] == 1 && offsets[1] == scores.shape[1] && offsets[1] <= anchors[0] &&
                    offsets[2] >= 4 && anchors[1] == 4 && scores.shape[2] >= attrs.classes;
  THIMBLE_REQUIRE(fits, "offsets {}, scores {} and anchors {} do not fit one image and {} classes", offsets,
                  scores.shape, anchors, attrs.classes);
  for (const Tensor* output : node.outputs) {
    THIMBLE_REQUIRE(output->type == DType::kFloat32, "the outputs must be float32");
  }
  const int64_t places = int64_t{attrs.limit} * attrs.classes_per_box;
  node.output(kBoxes).shape = {1, places, 4};
  node.output(kClasses).shape = node.output(kScores).shape = {1, places};
  node.output(kCount).shape = {1};
  return {};
}

Status evaluate_detect_objects(const Node& node, Workspace& workspace) {
  return Detector(node, workspace.scratch).run();
}

}  // namespace thimble
