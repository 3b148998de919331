// The Python that TorchScript is saved as. PyTorch has already turned break, continue, early returns, `and`, `or` and
// comprehensions into plain branches and loops.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace thimble::torch::script {

// Types are expressions too: List[int] is an index into the name List.
struct Expression {
  enum class Kind : uint8_t {
    kName,    // a variable, or a word such as None
    kGlobal,  // a whole dotted name that starts with torch, ops, __torch__ or CONSTANTS
    kInt,
    kFloat,
    kImaginary,
    kString,
    kList,
    kTuple,
    kDict,       // the parts are keys and values in turn
    kAttribute,  // `text` of the one part
    kIndex,      // the first part, at the others
    kCall,       // the first part, with the others; a sign such as + is a call of torch.add
    kKeyword,    // an argument called `text`
  };

  Kind kind = Kind::kName;
  std::string text = {};
  std::vector<Expression> parts = {};
  int64_t integer = 0;
  double real = 0;
};

struct Function;
struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t {
    kAssign,  // the target may be a tuple, or be missing
    kIf,
    kFor,  // the target counts up to the value
    kWhile,
    kWith,
    kDefine,  // a function that sees the variables around it, as fork needs
  };

  Kind kind = Kind::kAssign;
  int line = 0;
  std::optional<Expression> target = {};
  Expression value = {};
  Block body = {};
  Block otherwise = {};
  std::shared_ptr<const Function> function = {};
};

struct Parameter {
  std::string name;
  Expression type = {.text = "Tensor"};
  std::optional<Expression> fallback = {};
};

struct Function {
  std::string name;
  std::vector<Parameter> parameters = {};
  Block body = {};
  Expression result = {.text = "None"};
};

using Functions = std::map<std::string, Function, std::less<>>;

struct Class {
  std::string name;
  std::string base = {};  // Module, NamedTuple, Enum and so on; empty for a plain class
  // Attributes with their types. The fallback is a constant's or an enum member's value.
  std::vector<Parameter> fields = {};
  Functions methods = {};
};

struct SourceFile {
  std::map<std::string, Class, std::less<>> classes;
  Functions functions;
};

// Blocks and expressions nest at most this deep.
inline constexpr int kDeepestSyntax = 200;

// Errors name the line.
SourceFile parse_source(std::string_view source);

}  // namespace thimble::torch::script
