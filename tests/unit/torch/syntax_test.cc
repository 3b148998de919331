// The parser of TorchScript's source.
#include "import/torch/script/syntax.h"

#include <doctest/doctest.h>

#include "import/torch/script/prelude.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

using namespace torch::script;

constexpr std::string_view kSource = R"(class Net(Module):
  __parameters__ = ["w", ]
  __annotations__["0"] = __torch__.a.B
  size : Final[int] = 3
  def forward(self: __torch__.Net,
    x: Tensor,
    k: Optional[float]=-1.5e-03) -> Tuple[Tensor, int]:
    a, b, = (self).pair(x, )
    if torch.gt(b, 0):
      for i in range(b):
        a = torch.add(a, 1, alpha=i)
    else:
      pass

    self.last : Tensor = a
    return (a, "q\"\n\303")
class Empty:
)";

std::string spelled(const Expression& expression) {
  std::string text = expression.kind == Expression::Kind::kInt ? std::to_string(expression.integer) : expression.text;
  for (const Expression& part : expression.parts)
    text += (&part == expression.parts.data() ? "(" : " ") + spelled(part);
  return expression.parts.empty() ? text : text + ')';
}

std::string parsed_result(const std::string& expression) {
  return spelled(parse_source("def f():\n  return " + expression).functions.at("f").result);
}

std::string error_parsing(std::string_view source) {
  return error_of([&] { parse_source(source); });
}

std::string repeated(const std::string& text, int count) {
  std::string whole;
  while (count-- > 0) whole += text;
  return whole;
}

TEST_CASE("TorchScript classes and statements are parsed") {
  const SourceFile file = parse_source(kSource);
  CHECK(file.classes.at("Empty").methods.empty());
  const Class& net = file.classes.at("Net");
  CHECK(net.base == "Module");
  CHECK(net.fields.back().name == "size");
  const Function& forward = net.methods.at("forward");
  REQUIRE(forward.parameters.size() == 3);
  CHECK(spelled(forward.parameters[2].type) == "(Optional float)");
  CHECK(forward.parameters[2].fallback->real == -1.5e-3);
  REQUIRE(forward.body.size() == 3);
  CHECK(spelled(*forward.body[0].target) == "(a b)");
  CHECK(spelled(forward.body[0].value) == "(pair(self) x)");
  CHECK(forward.body[1].body.at(0).kind == Statement::Kind::kFor);
  CHECK(spelled(forward.body[1].body[0].body.at(0).value) == "(torch.add a 1 alpha(i))");
  CHECK(spelled(*forward.body[2].target) == "last(self)");
  CHECK(forward.result.parts.at(1).text == "q\"\n\303");
}

TEST_CASE("signs in TorchScript bind as in Python") {
  CHECK(parsed_result("1 - 2 - 3 * -a") == "(torch.sub (torch.sub 1 2) (torch.mul 3 (torch.neg a)))");
  CHECK(parsed_result("not a[0] is not None") == "(torch.__not__ (torch.__isnot__ (a 0) None))");
  CHECK(parsed_result("-9223372036854775808") == "-9223372036854775808");
  CHECK(parsed_result("((a), (b,))") == "(a (b))");
}

TEST_CASE("the prelude is valid TorchScript") {
  for (const char* name : {"list", "runtime_list", "dict", "tuple", "aten", "prim", "quantized", "prepacked"}) {
    CHECK(!parse_source(prelude(name)).functions.empty());
  }
}

TEST_CASE("TorchScript that is cut anywhere is parsed or refused") {
  size_t refusals = 0;
  for (size_t length = 0; length < kSource.size(); ++length) {
    refusals += error_parsing(kSource.substr(0, length)).starts_with("line ") ? 1 : 0;
  }
  CHECK(refusals > kSource.size() / 2);
}

TEST_CASE("an error in TorchScript names its line") {
  CHECK(error_parsing("def f():\n  a = 1\n  b = (1 2)\n") == "line 3: , is needed, not \"2\"");
  CHECK(error_parsing("def f():\n    a = 1\n  b = 2\n") == "line 3: the indentation matches no block");
  CHECK(error_parsing("def f():\n  a = \"b\n") == "line 2: a string does not end");
  CHECK(error_parsing("def f():\n  a = 99999999999999999999\n").ends_with("fits 64 bits"));
}

TEST_CASE("TorchScript that nests too deeply is refused") {
  std::string blocks = "def f():\n";
  for (size_t depth = 1; depth < 1000; ++depth) blocks += std::string(depth, ' ') + "if a:\n";
  CHECK(error_parsing(blocks).ends_with("more than 200 deep"));
  for (const char* level : {"(", "[", "-", "not ", "a.", "a + ", "f(", "a[0]."}) {
    CHECK(error_parsing("def f():\n  return " + repeated(level, 100'000)).ends_with("more than 200 deep"));
  }
}

}  // namespace
}  // namespace thimble::test
