// Follows every way through the program at once, in the order of preference.
#include "ops/regex.h"

#include "ops/checks.h"
#include "ops/text.h"

namespace thimble {
namespace {

bool is_word_byte(std::string_view text, size_t at) {
  const int byte = at < text.size() ? text[at] : 0;
  return byte == '_' || (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}

bool holds(RegexOp op, std::string_view text, size_t at) {
  if (op == RegexOp::kTextStart || op == RegexOp::kLineStart)
    return at == 0 || (op == RegexOp::kLineStart && text[at - 1] == '\n');
  if (op == RegexOp::kTextEnd || op == RegexOp::kLineEnd)
    return at == text.size() || (op == RegexOp::kLineEnd && text[at] == '\n');
  return op == (is_word_byte(text, at - 1) != is_word_byte(text, at) ? RegexOp::kWordEdge : RegexOp::kNoWordEdge);
}

class Matcher {
 public:
  static constexpr size_t kMarks = 20;
  struct Thread {
    uint32_t place;
    size_t marks[kMarks];
  };

  Status create(const Tensor& program, Pool& pool) {
    program_ = {program.as<RegexInstruction>(), static_cast<size_t>(program.shape[0])};
    allowance_ = pool.allowance();
    THIMBLE_TRY(pool.make(seen_, program_.size()));
    THIMBLE_TRY(pool.make(forks_, program_.size() + 1));
    THIMBLE_TRY(pool.make(threads_, program_.size()));
    return pool.make(next_, program_.size());
  }

  // Why the search was stopped, if it was. Nothing is found after that.
  Status take_status() { return std::move(status_); }

  // The first match that starts at or after `from`.
  bool find(std::string_view text, size_t from, Thread& match) {
    bool is_found = false;
    start_step();
    for (size_t at = from, after = from;; at = after) {
      if (!is_found) add({0, {at}}, text, at);
      std::swap(threads_, next_);
      const size_t count = next_count_;
      if (status_.ok()) status_ = allowance_->spend(1 + count);
      if (!status_.ok()) return false;
      start_step();
      const int32_t code = at < text.size() ? take_utf8(text, after) : -1;
      for (Thread& thread : std::span(threads_, count)) {
        if (program_[thread.place].op == RegexOp::kMatch) {
          match = thread;
          match.marks[1] = at;
          is_found = true;
          break;
        }
        if (accepts(thread.place, code)) add(thread, text, after);
      }
      if (at == text.size() || (is_found && next_count_ == 0)) return is_found;
    }
  }

 private:
  void start_step() {
    next_count_ = 0;
    ++step_;
  }

  // Moves `place` past the ranges.
  bool accepts(uint32_t& place, int32_t code) const {
    bool is_in = false;
    for (int32_t left = program_[place++].first; left > 0 && place < program_.size(); --left, ++place) {
      is_in |= code >= 0 && code >= program_[place].first && code <= program_[place].second;
    }
    return is_in;
  }

  // Follows the instructions that take no character.
  void add(const Thread& start, std::string_view text, size_t at) {
    forks_[0] = start;
    for (size_t count = 1; count != 0;) {
      Thread& thread = forks_[count - 1];
      if (thread.place >= program_.size() || std::exchange(seen_[thread.place], step_) == step_) {
        --count;
        continue;
      }
      const auto [op, first, second] = program_[thread.place];
      if (op == RegexOp::kRanges || op == RegexOp::kMatch) {
        next_[next_count_++] = forks_[--count];
      } else if (op == RegexOp::kFork) {
        (forks_[count++] = thread).place += first;
        thread.place += second;
      } else if (op == RegexOp::kMark || holds(op, text, at)) {
        if (op == RegexOp::kMark && static_cast<uint32_t>(first) < kMarks) thread.marks[first] = at;
        ++thread.place;
      } else {
        --count;
      }
    }
  }

  std::span<const RegexInstruction> program_;
  Allowance* allowance_ = nullptr;
  Status status_;
  uint64_t* seen_ = nullptr;  // the step at which each instruction was last reached
  uint64_t step_ = 0;
  Thread* forks_ = nullptr;
  Thread* threads_ = nullptr;
  Thread* next_ = nullptr;
  size_t next_count_ = 0;
};

void put_rewrite(TextSink& sink, std::string_view rewrite, std::string_view text, const Matcher::Thread& match) {
  for (size_t at = 0; at < rewrite.size(); ++at) {
    const bool is_escape = rewrite[at] == '\\' && at + 1 < rewrite.size();
    const char byte = rewrite[at += is_escape ? 1 : 0];
    if (!is_escape || byte < '0' || byte > '9') {
      sink.put(byte);
      continue;
    }
    const size_t* marks = match.marks + 2 * static_cast<size_t>(byte - '0');
    if (marks[0] < marks[1]) sink.put(part_of(text, marks[0], marks[1]));
  }
}

void put_replaced(TextSink& sink, Matcher& matcher, std::string_view text, std::string_view rewrite,
                  bool replaces_all) {
  size_t copied = 0;
  bool has_matched = false;
  Matcher::Thread match = {};
  for (size_t from = 0; (replaces_all || !has_matched) && matcher.find(text, from, match);) {
    // An empty match does not count where the last one ended.
    if (has_matched && match.marks[1] == copied) {
      if (from == text.size()) break;
      take_utf8(text, from);
      continue;
    }
    sink.put(part_of(text, copied, std::clamp(match.marks[0], copied, match.marks[1])));
    put_rewrite(sink, rewrite, text, match);
    from = copied = match.marks[1];
    has_matched = true;
  }
  sink.put(part_of(text, copied, text.size()));
}

}  // namespace

Status infer_match_text(const Node& node) {
  const Tensor& program = node.input(1);
  const Tensor* rewrite = node.optional_input(2);
  THIMBLE_REQUIRE(program.type == DType::kInt32 && program.rank() == 2 && program.shape[1] == 3 &&
                      node.output().type == (rewrite != nullptr ? DType::kString : DType::kBool),
                  "the program or the output has the wrong type or shape");
  if (rewrite != nullptr) THIMBLE_TRY(require_one_string(*rewrite, "the replacement"));
  node.output().shape = node.input(0).shape;
  return require_strings(node.input(0), "the input");
}

Status evaluate_match_text(const Node& node, Workspace& workspace) {
  Matcher matcher;
  THIMBLE_TRY(matcher.create(node.input(1), workspace.scratch));
  if (const Tensor* rewrite = node.optional_input(2)) {
    return write_strings(node.output(), workspace, [&](int64_t index, TextSink& sink) {
      put_replaced(sink, matcher, text_at(node.input(0), index), text_at(*rewrite, 0),
                   node.attrs<MatchTextAttrs>().replaces_all != 0);
      return matcher.take_status();
    });
  }
  Matcher::Thread match = {};
  for (int64_t index = 0; index < node.output().elements(); ++index) {
    store_int(node.output(), index, matcher.find(text_at(node.input(0), index), 0, match) ? 1 : 0);
  }
  return matcher.take_status();
}

}  // namespace thimble
