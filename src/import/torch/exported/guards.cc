#include "import/torch/exported/guards.h"

#include <charconv>
#include <sstream>

#include "graph/quota.h"
#include "import/common/checks.h"
#include "import/torch/aten/lowering.h"
#include "import/torch/exported/targets.h"
#include "import/torch/script/tokens.h"

namespace thimble::torch::exported {
namespace {

using script::Token;

constexpr int kDeepestGuard = 100;

struct Infix {
  std::string_view sign;
  const char* function;
  int strength;
};
constexpr Infix kInfixes[] = {
    {"or", "aten::logical_or", 1}, {"and", "aten::logical_and", 2}, {"==", "aten::eq", 4}, {"!=", "aten::ne", 4},
    {"<", "aten::lt", 4},          {"<=", "aten::le", 4},           {">", "aten::gt", 4},  {">=", "aten::ge", 4},
    {"+", "aten::add", 5},         {"-", "aten::sub", 5},           {"*", "aten::mul", 6}, {"/", "aten::div", 6},
    {"//", "aten::floordiv", 6},   {"%", "aten::remainder", 6}};
constexpr int kNotStrength = 3;
constexpr int kSignStrength = 7;

// Lowers a guard as it reads it.
class Evaluator {
 public:
  Evaluator(Scope& scope, std::string_view guard, const std::map<std::string, Datum>& inputs)
      : scope_(scope), inputs_(inputs), tokens_(guard), token_(tokens_.next()) {}

  Datum whole() {
    Datum result = expression(0);
    expect(token_.text.empty(), "there is more after the guard");
    return result;
  }

 private:
  std::string advance() { return std::exchange(token_, tokens_.next()).text; }

  bool accept(std::string_view text) {
    if (token_.kind == Token::Kind::kString || token_.text != text) return false;
    advance();
    return true;
  }

  void need(std::initializer_list<const char*> texts) {
    for (const char* text : texts) expect(accept(text), "{} is needed", text);
  }

  Datum apply(std::string_view function, Data arguments) {
    return lower_operator(scope_, function, {std::move(arguments)});
  }

  Datum expression(int weakest) {
    Quota::require_stack();
    expect(++depth_ <= kDeepestGuard, "the guard nests too deep");
    Datum left = operand();
    for (;;) {
      const Infix* infix = std::ranges::find(kInfixes, token_.text, &Infix::sign);
      if (infix == std::end(kInfixes) || infix->strength <= weakest) break;
      advance();
      left = apply(infix->function, {left, expression(infix->strength)});
    }
    --depth_;
    return left;
  }

  Datum operand() {
    if (accept("not")) return apply("aten::__not__", {expression(kNotStrength)});
    if (accept("-")) return apply("aten::neg", {expression(kSignStrength)});
    if (accept("L")) return input();
    if (token_.kind == Token::Kind::kNumber) return number();
    std::string function = token_.kind == Token::Kind::kName ? advance() : "";
    while (accept(".")) function += '.' + advance();
    need({"("});
    Data arguments = {expression(0)};
    while (accept(",")) arguments.push_back(expression(0));
    need({")"});
    return function.empty() ? arguments[0] : apply(operator_name(function), std::move(arguments));
  }

  Datum number() {
    const std::string text = advance();
    int64_t whole = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), whole).ptr == text.data() + text.size())
      return Datum::integer(whole);
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    double real = 0;
    stream >> real;
    return Datum::real(real);
  }

  Datum input() {
    std::string path;
    while (accept("[")) {
      path += (path.empty() ? "" : "_") + advance();
      need({"]"});
    }
    expect(inputs_.contains(path), "there is no such input");
    if (!accept(".")) return inputs_.at(path);
    need({"size", "(", ")", "["});
    const Datum axis = number();
    need({"]"});
    return apply("aten::size", {inputs_.at(path), axis});
  }

  Scope& scope_;
  const std::map<std::string, Datum>& inputs_;
  script::Tokens tokens_;
  Token token_;
  int depth_ = 0;
};

}  // namespace

void require_guard(Scope& scope, const std::string& guard, const std::map<std::string, Datum>& inputs) {
  Value holds = Value::kAbsent;
  try {
    holds = Evaluator(scope, guard, inputs).whole().value(scope);
  } catch (const Error&) {
    return;
  }
  lower::require(scope.builder(), scope.builder().cast(holds, DType::kBool),
                 "the model was exported only for " + guard);
}

}  // namespace thimble::torch::exported
