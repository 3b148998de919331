#include "import/torch/script/pickle.h"

#include <bit>
#include <map>

#include "graph/error.h"

namespace thimble::torch::script {
namespace {

using Kind = Pickled::Kind;

// One byte can make a value, so this bounds the memory that a small file can ask for.
constexpr size_t kMostValues = 2'000'000;

// Those of protocol 2, and the few of later ones that torch.save may be asked to use.
enum Opcode : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kBytes = 'B',
  kShortBytes = 'C',
  kFloat = 'G',
  kInt32 = 'J',
  kUInt8 = 'K',
  kUInt16 = 'M',
  kNone = 'N',
  kPersistentId = 'Q',
  kReduce = 'R',
  kString = 'T',
  kShortString = 'U',
  kUnicode = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kDict = 'd',
  kAppends = 'e',
  kGet = 'h',
  kLongGet = 'j',
  kList = 'l',
  kPut = 'q',
  kLongPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProtocol = 0x80,
  kNewObject = 0x81,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kTrue = 0x88,
  kFalse = 0x89,
  kLong = 0x8A,
  kShortUnicode = 0x8C,
  kLongUnicode = 0x8D,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
};

class Reader {
 public:
  Reader(std::span<const std::byte> bytes, std::vector<Pickled>& values)
      : rest_(reinterpret_cast<const char*>(bytes.data()), bytes.size()), values_(values) {}

  uint32_t read() {
    for (uint64_t opcode = number(1); opcode != kStop; opcode = number(1)) step(static_cast<Opcode>(opcode));
    return top();
  }

 private:
  std::string_view take(uint64_t count) {
    expect(count <= rest_.size(), "the pickle is cut short");
    const std::string_view taken = rest_.substr(0, static_cast<size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t number(uint64_t width) {
    const std::string_view bytes = take(width);
    uint64_t value = 0;
    for (size_t index = bytes.size(); index-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[index]);
    return value;
  }

  int64_t signed_number(uint64_t width) {
    expect(width <= 8, "the pickle holds an integer of more than 64 bits");
    const uint64_t spare = (64 - 8 * width) % 64;
    return static_cast<int64_t>(number(width) << spare) >> spare;
  }

  double big_endian_real() {
    uint64_t bits = 0;
    for (const char byte : take(8)) bits = bits << 8 | static_cast<uint8_t>(byte);
    return std::bit_cast<double>(bits);
  }

  std::string line() {
    std::string text(take(rest_.find('\n')));
    take(1);
    return text;
  }

  void push(Pickled value) {
    if (values_.size() >= kMostValues) throw Error(unsupported("the pickle has more than {} values", kMostValues));
    stack_.push_back(static_cast<uint32_t>(values_.size()));
    values_.push_back(std::move(value));
  }
  void push_int(int64_t value) { push({.kind = Kind::kInt, .integer = value}); }
  void push_text(uint64_t width) { push({.kind = Kind::kString, .text = std::string(take(number(width)))}); }
  void push_global(const std::string& module, const std::string& name) {
    push({.kind = Kind::kGlobal, .text = module + '.' + name});
  }

  uint32_t top() const {
    expect(!stack_.empty(), "the pickle uses a value that it has not made");
    return stack_.back();
  }

  std::vector<uint32_t> pop(size_t count) {
    expect(count <= stack_.size(), "the pickle uses a value that it has not made");
    std::vector<uint32_t> popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  std::vector<uint32_t> pop_to_mark() {
    expect(!marks_.empty() && marks_.back() <= stack_.size(), "the pickle ends a group that it has not begun");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  void extend(Kind kind, const std::vector<uint32_t>& parts) {
    Pickled& whole = values_[top()];
    expect((whole.kind == kind || whole.kind == Kind::kCall) && (kind != Kind::kDict || parts.size() % 2 == 0),
           "the pickle adds items to something that cannot hold them");
    std::ranges::copy(parts, std::back_inserter(whole.kind == kind ? whole.parts : whole.added));
  }

  void push_group(Kind kind, const std::vector<uint32_t>& parts) {
    push({kind});
    extend(kind, parts);
  }

  void give_state() {
    const uint32_t state = pop(1)[0];
    Pickled& object = values_[top()];
    expect(object.kind == Kind::kCall && object.parts.size() == 2, "the pickle gives state to what is no new object");
    object.parts.push_back(state);
  }

  void recall(uint64_t key) {
    const auto found = memo_.find(key);
    expect(found != memo_.end(), "the pickle refers to a value that it has not stored");
    stack_.push_back(found->second);
  }

  void remember(uint64_t key) { memo_[key] = top(); }

  void step(Opcode opcode) {
    // clang-format off
    switch (opcode) {
      case kProtocol:     take(1); return;
      case kFrame:        take(8); return;
      case kMark:         return marks_.push_back(stack_.size());
      case kNone:         return push({});
      case kTrue:
      case kFalse:        return push({.kind = Kind::kBool, .integer = opcode == kTrue ? 1 : 0});
      case kUInt8:        return push_int(static_cast<int64_t>(number(1)));
      case kUInt16:       return push_int(static_cast<int64_t>(number(2)));
      case kInt32:        return push_int(signed_number(4));
      case kLong:         return push_int(signed_number(number(1)));
      case kFloat:        return push({.kind = Kind::kFloat, .real = big_endian_real()});
      case kShortBytes:
      case kShortString:
      case kShortUnicode: return push_text(1);
      case kBytes:
      case kString:
      case kUnicode:      return push_text(4);
      case kLongUnicode:  return push_text(8);
      case kEmptyTuple:   return push({Kind::kTuple});
      case kTuple1:
      case kTuple2:
      case kTuple3:       return push_group(Kind::kTuple, pop(opcode - kTuple1 + 1U));
      case kTuple:        return push_group(Kind::kTuple, pop_to_mark());
      case kEmptyList:    return push({Kind::kList});
      case kList:         return push_group(Kind::kList, pop_to_mark());
      case kAppend:       return extend(Kind::kList, pop(1));
      case kAppends:      return extend(Kind::kList, pop_to_mark());
      case kEmptyDict:    return push({Kind::kDict});
      case kDict:         return push_group(Kind::kDict, pop_to_mark());
      case kSetItem:      return extend(Kind::kDict, pop(2));
      case kSetItems:     return extend(Kind::kDict, pop_to_mark());
      case kReduce:
      case kNewObject:    return push({.kind = Kind::kCall, .parts = pop(2)});
      case kBuild:        return give_state();
      case kPersistentId: return push({.kind = Kind::kPersistent, .parts = pop(1)});
      case kPut:          return remember(number(1));
      case kLongPut:      return remember(number(4));
      case kMemoize:      return remember(memo_.size());
      case kGet:          return recall(number(1));
      case kLongGet:      return recall(number(4));
      // clang-format on
      case kGlobal: {
        const std::string module = line();
        return push_global(module, line());
      }
      case kStackGlobal: {
        const std::vector<uint32_t> names = pop(2);
        // Long names, recalled many times, would each be copied.
        return push_global(values_[names[0]].text.substr(0, 256), values_[names[1]].text.substr(0, 256));
      }
      default:
        throw Error(invalid_model("the pickle has opcode {}, which PyTorch does not write", static_cast<int>(opcode)));
    }
  }

  std::string_view rest_;
  std::vector<Pickled>& values_;
  std::vector<uint32_t> stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, uint32_t> memo_;
};

}  // namespace

Pickle::Pickle(std::span<const std::byte> bytes) { root_ = Reader(bytes, values_).read(); }

const Pickled& Pickle::part(const Pickled& whole, size_t index) const {
  expect(index < whole.parts.size(), "a pickled value has {} parts, which is too few", whole.parts.size());
  return values_[whole.parts[index]];
}

std::string_view Pickle::callee(const Pickled& value) const {
  return value.kind == Kind::kCall ? std::string_view(part(value, 0).text) : std::string_view();
}

}  // namespace thimble::torch::script
