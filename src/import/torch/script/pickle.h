// Python's pickle format, read as data. Nothing that a pickle names is looked up or called.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace thimble::torch::script {

struct Pickled {
  enum class Kind : uint8_t {
    kNone,
    kBool,
    kInt,
    kFloat,
    kString,
    kList,
    kTuple,
    kDict,        // the parts are keys and values in turn
    kGlobal,      // a class or function, whose text is "module.name"
    kCall,        // the parts are a global and a tuple of arguments, and then any state that the result is given
    kPersistent,  // the one part names data outside the pickle
  };

  Kind kind = Kind::kNone;
  int64_t integer = 0;
  double real = 0;
  std::string text = {};
  std::vector<uint32_t> parts = {};
  std::vector<uint32_t> added = {};  // to the result of a call, such as an OrderedDict's keys and values
};

// Values refer to each other by index, so they may be shared, nest to any depth and hold themselves.
class Pickle {
 public:
  explicit Pickle(std::span<const std::byte> bytes);

  const Pickled& root() const { return values_[root_]; }
  const Pickled& at(uint32_t index) const { return values_.at(index); }
  // Throws if there is no such part.
  const Pickled& part(const Pickled& whole, size_t index) const;
  // The name of what a call calls, and nothing for any other value.
  std::string_view callee(const Pickled& value) const;

 private:
  std::vector<Pickled> values_;
  uint32_t root_ = 0;
};

}  // namespace thimble::torch::script
