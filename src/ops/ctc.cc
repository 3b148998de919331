// A prefix beam search that prunes as TensorFlow's does, so that a narrow beam gives the same answers.
#include "ops/ctc.h"

#include "ops/checks.h"

namespace thimble {
namespace {

constexpr int32_t kNone = -1;
constexpr double kNever = -INFINITY;

double add_logarithms(double a, double b) {
  if (a == kNever || b == kNever) return std::max(a, b);
  return std::max(a, b) + std::log1p(std::exp(-std::fabs(a - b)));
}

// A node of the tree of every sequence that has been in the beam.
struct Prefix {
  int32_t parent = kNone;
  int32_t label = kNone;
  int32_t first_child = kNone;
  int32_t next_sibling = kNone;
  int32_t place = kNone;  // in the beam
};

// Log-probabilities of the alignments that spell a sequence.
struct Hypothesis {
  int32_t prefix = 0;
  int32_t added_label = kNone;  // after the prefix; it gets a node only if it lasts out the step
  double ending_blank = 0;
  double ending_label = kNever;
  double total = 0;
  bool was_pushed_out = false;
};

bool is_likelier(const Hypothesis& a, const Hypothesis& b) { return a.total > b.total; }

class BeamSearch {
 public:
  Status prepare(Pool& memory, int64_t steps, int64_t classes, int32_t width) {
    THIMBLE_TRY(memory.make(prefixes_, static_cast<uint64_t>(steps * width + 1)));
    THIMBLE_TRY(memory.make(scores_, static_cast<uint64_t>(classes)));
    THIMBLE_TRY(memory.make(child_places_, static_cast<uint64_t>(classes)));
    width_ = width;
    THIMBLE_TRY(memory.make(beam_, static_cast<uint64_t>(width)));
    return memory.make(next_, static_cast<uint64_t>(width));
  }

  void start() {
    prefixes_[0] = {.place = 0};
    beam_[0] = {};
    prefix_count_ = size_ = 1;
  }

  // The step's scores start at element `at`.
  void step(const Tensor& scores, int64_t at) {
    normalize(scores, at);
    for (next_size_ = 0; next_size_ < size_;) push(continued(beam_[next_size_]));
    for (int32_t place = 0; place < size_; ++place) {
      if (would_enter(beam_[place].total)) extend(beam_[place]);
    }
    for (int32_t place = 0; place < size_; ++place) prefixes_[beam_[place].prefix].place = kNone;
    std::sort_heap(next_, next_ + next_size_, is_likelier);
    std::swap(beam_, next_);
    size_ = next_size_;
    for (int32_t place = 0; place < size_; ++place) settle(place);
  }

  // Likeliest first.
  std::span<const Hypothesis> beam() const { return {beam_, static_cast<size_t>(size_)}; }

  // Fills `length` elements from `at`.
  void spell(const Hypothesis& hypothesis, bool merge_repeated, const Tensor& labels, int64_t at,
             int64_t length) const {
    const auto is_shown = [&](const Prefix& node) {
      return !merge_repeated || node.label != prefixes_[node.parent].label;
    };
    int64_t count = 0;
    for (int32_t node = hypothesis.prefix; node != 0; node = prefixes_[node].parent)
      count += is_shown(prefixes_[node]) ? 1 : 0;
    while (length > count) store_int(labels, at + --length, kNone);
    for (int32_t node = hypothesis.prefix; node != 0; node = prefixes_[node].parent) {
      if (is_shown(prefixes_[node])) store_int(labels, at + --count, prefixes_[node].label);
    }
  }

 private:
  // A score that is NaN counts as impossible, so that the hypotheses stay in order.
  void normalize(const Tensor& scores, int64_t at) {
    double total = kNever;
    for (double& score : scores_) total = add_logarithms(total, score = load_real(scores, at++));
    for (double& score : scores_) score = std::isnan(score - total) ? kNever : score - total;
  }

  // The alignments of `from` that this label may follow as a new one.
  double before_label(const Hypothesis& from, int32_t label) const {
    return label == prefixes_[from.prefix].label ? from.ending_blank : from.total;
  }

  // The same sequence, one step on.
  Hypothesis continued(const Hypothesis& from) const {
    Hypothesis next = {.prefix = from.prefix, .ending_blank = from.total + scores_.back()};
    const Prefix& node = prefixes_[from.prefix];
    if (node.parent != kNone) {
      const int32_t parent = prefixes_[node.parent].place;
      const double arriving = parent == kNone ? kNever : before_label(beam_[parent], node.label);
      next.ending_label = add_logarithms(from.ending_label, arriving) + scores_[static_cast<size_t>(node.label)];
    }
    next.total = add_logarithms(next.ending_blank, next.ending_label);
    return next;
  }

  bool would_enter(double total) const { return total > kNever && (next_size_ < width_ || total > next_[0].total); }

  void push(const Hypothesis& hypothesis) {
    if (next_size_ == width_) {
      if (next_[0].added_label == kNone) beam_[prefixes_[next_[0].prefix].place].was_pushed_out = true;
      std::pop_heap(next_, next_ + next_size_--, is_likelier);
    }
    next_[next_size_++] = hypothesis;
    std::push_heap(next_, next_ + next_size_, is_likelier);
  }

  void extend(const Hypothesis& from) {
    std::fill(child_places_.begin(), child_places_.end(), kNone);
    for (int32_t child = prefixes_[from.prefix].first_child; child != kNone; child = prefixes_[child].next_sibling) {
      child_places_[static_cast<size_t>(prefixes_[child].label)] = prefixes_[child].place;
    }
    for (size_t index = 0; index + 1 < scores_.size(); ++index) {
      const auto label = static_cast<int32_t>(index);
      const double total = scores_[index] + before_label(from, label);
      if (const int32_t place = child_places_[index]; place != kNone) {
        // It has been continued already. If it then lost its place, it is not extended either.
        if (beam_[place].was_pushed_out) beam_[place].total = kNever;
      } else if (would_enter(total)) {
        push({from.prefix, label, kNever, total, total});
      }
    }
  }

  void settle(int32_t place) {
    Hypothesis& hypothesis = beam_[place];
    if (const int32_t label = std::exchange(hypothesis.added_label, kNone); label != kNone) {
      Prefix& parent = prefixes_[hypothesis.prefix];
      int32_t child = parent.first_child;
      while (child != kNone && prefixes_[child].label != label) child = prefixes_[child].next_sibling;
      if (child == kNone) {
        child = prefix_count_++;
        prefixes_[child] = {hypothesis.prefix, label, kNone, std::exchange(parent.first_child, child)};
      }
      hypothesis.prefix = child;
    }
    prefixes_[hypothesis.prefix].place = place;
  }

  Prefix* prefixes_ = nullptr;
  int32_t prefix_count_ = 0;
  std::span<double> scores_;
  std::span<int32_t> child_places_;  // by label
  int32_t width_ = 0;
  Hypothesis* beam_ = nullptr;
  int32_t size_ = 0;
  Hypothesis* next_ = nullptr;  // a heap with the least likely first
  int32_t next_size_ = 0;
};

}  // namespace

Status infer_ctc_beam_search(const Node& node) {
  const auto attrs = node.attrs<CtcBeamSearchAttrs>();
  const Shape& scores = node.input(0).shape;
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_rank(node.input(0), 3, "the scores"));
  THIMBLE_TRY(require_indices(node.input(1), "the lengths"));
  THIMBLE_TRY(require_indices(node.output(0), "the labels"));
  THIMBLE_REQUIRE(scores[2] > 0 && node.input(1).elements() == scores[1],
                  "scores of shape {} do not fit lengths of shape {}", scores, node.input(1).shape);
  THIMBLE_REQUIRE(attrs.paths > 0 && attrs.paths <= attrs.width && scores[0] * attrs.width < kMaxElements,
                  "a beam of width {} cannot give {} paths of {} steps", attrs.width, attrs.paths, scores[0]);
  node.output(0).shape = {attrs.paths, scores[1], scores[0]};
  node.output(1).shape = {scores[1], attrs.paths};
  return {};
}

Status evaluate_ctc_beam_search(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<CtcBeamSearchAttrs>();
  const Shape& shape = node.input(0).shape;
  BeamSearch search;
  THIMBLE_TRY(search.prepare(workspace.scratch, shape[0], shape[2], attrs.width));
  for (int64_t row = 0; row < shape[1]; ++row) {
    const int64_t length = load_int(node.input(1), row);
    THIMBLE_REQUIRE(length >= 0 && length <= shape[0], "a length of {} does not fit {} steps", length, shape[0]);
    search.start();
    for (int64_t step = 0; step < length; ++step) {
      THIMBLE_TRY(workspace.spend(search.beam().size() * static_cast<uint64_t>(shape[2])));
      search.step(node.input(0), (step * shape[1] + row) * shape[2]);
    }
    THIMBLE_REQUIRE(std::ssize(search.beam()) >= attrs.paths, "there are fewer than {} paths", attrs.paths);
    for (int32_t path = 0; path < attrs.paths; ++path) {
      const Hypothesis& found = search.beam()[static_cast<size_t>(path)];
      search.spell(found, attrs.merge_repeated != 0, node.output(0), (path * shape[1] + row) * shape[0], shape[0]);
      store_real(node.output(1), row * attrs.paths + path, found.total);
    }
  }
  return {};
}

}  // namespace thimble
