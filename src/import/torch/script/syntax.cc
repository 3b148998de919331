#include "import/torch/script/syntax.h"

#include <charconv>
#include <locale>
#include <sstream>

#include "graph/error.h"
#include "graph/quota.h"
#include "import/torch/script/tokens.h"

namespace thimble::torch::script {
namespace {

using Kind = Expression::Kind;

struct Infix {
  std::string_view sign;
  const char* function;
  int strength;
};
constexpr Infix kInfixes[] = {{"is", "torch.__is__", 1},  {"==", "torch.eq", 1}, {"!=", "torch.ne", 1},
                              {"<", "torch.lt", 1},       {"<=", "torch.le", 1}, {">", "torch.gt", 1},
                              {">=", "torch.ge", 1},      {"+", "torch.add", 2}, {"-", "torch.sub", 2},
                              {"*", "torch.mul", 3},      {"/", "torch.div", 3}, {"//", "torch.floordiv", 3},
                              {"%", "torch.remainder", 3}};
constexpr int kSignStrength = 4;

Expression wrapped(Kind kind, Expression first, std::string text = {}) {
  Expression whole = {kind, std::move(text)};
  whole.parts.push_back(std::move(first));
  return whole;
}

Expression call_of(const char* function, Expression argument) {
  Expression call = wrapped(Kind::kCall, {Kind::kGlobal, function});
  call.parts.push_back(std::move(argument));
  return call;
}

Expression number(const std::string& text) {
  Expression literal = {Kind::kInt};
  const char* end = text.data() + text.size();
  if (const auto read = std::from_chars(text.data(), end, literal.integer); read.ec == std::errc() && read.ptr == end) {
    return literal;
  }
  literal.kind = text.ends_with('j') ? Kind::kImaginary : Kind::kFloat;
  // Not every standard library has from_chars for floats, and strtod heeds the locale.
  std::istringstream stream(text.substr(0, text.size() - (literal.kind == Kind::kImaginary ? 1 : 0)));
  stream.imbue(std::locale::classic());
  stream >> literal.real;
  expect(stream.eof() && text.find_first_of(".ej") != std::string::npos, "{} is not a number that fits 64 bits", text);
  return literal;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : tokens_(source) {}

  SourceFile file() try {
    SourceFile file;
    for (advance(); token_.kind != Token::Kind::kEnd;) {
      if (accept("class")) {
        Class defined = class_definition();
        file.classes.insert_or_assign(std::string(defined.name), std::move(defined));
      } else if (accept("def")) {
        add_function(file.functions);
      } else {
        skip_preamble();
      }
    }
    return file;
  } catch (const Error& error) {
    throw Error(error.status().within("line {}", tokens_.line()));
  }

 private:
  // Counts the levels that one rule adds to the tree, as long as the rule lasts.
  class Nesting {
   public:
    explicit Nesting(int& depth) : depth_(depth), before_(depth) { deepen(); }
    ~Nesting() { depth_ = before_; }
    void deepen() {
      Quota::spend(1);
      if (++depth_ > kDeepestSyntax) throw Error(unsupported("the code nests more than {} deep", kDeepestSyntax));
    }

   private:
    int& depth_;
    int before_;
  };

  std::string advance() { return std::exchange(token_, tokens_.next()).text; }

  bool sees(std::string_view text) const { return token_.kind != Token::Kind::kString && token_.text == text; }
  bool sees(Token::Kind kind) const { return token_.kind == kind; }

  bool accept(auto wanted) {
    if (!sees(wanted)) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail(const char* wanted) const {
    if (token_.text.empty()) throw Error(invalid_model("{} is missing", wanted));
    throw Error(invalid_model("{} is needed, not \"{}\"", wanted, token_.text));
  }

  void need(const char* sign) {
    if (!accept(sign)) fail(sign);
  }

  void end_line() {
    if (!accept(Token::Kind::kNewline)) fail("the end of the line");
  }

  std::string name() {
    if (!sees(Token::Kind::kName)) fail("a name");
    return advance();
  }

  // Old files start with these.
  void skip_preamble() {
    if (!accept("import") && !accept("op_version_set")) fail("a class or a function");
    while (!accept(Token::Kind::kNewline)) advance();
  }

  void begin_block() {
    need(":");
    end_line();
    if (!accept(Token::Kind::kIndent)) fail("an indented block");
  }

  // Adds to the parts, up to the closing bracket. Tells whether there was a comma.
  bool items(Expression& whole, const char* closing) {
    bool has_comma = false;
    while (!accept(closing)) {
      Expression item = expression();
      if (whole.kind == Kind::kCall && item.kind == Kind::kName && accept("=")) {
        item = wrapped(Kind::kKeyword, expression(), item.text);
      }
      whole.parts.push_back(std::move(item));
      if (whole.kind == Kind::kDict) {
        need(":");
        whole.parts.push_back(expression());
      }
      if (sees(closing)) continue;
      need(",");
      has_comma = true;
    }
    return has_comma;
  }

  Expression atom() {
    if (sees(Token::Kind::kNumber)) return number(advance());
    if (sees(Token::Kind::kString)) return {Kind::kString, advance()};
    if (sees(Token::Kind::kName)) {
      const bool is_global = sees("torch") || sees("ops") || sees("__torch__") || sees("CONSTANTS");
      Expression named = {Kind::kName, advance()};
      while (is_global && accept(".")) named = {Kind::kGlobal, std::move(named.text) + '.' + name()};
      return named;
    }
    if (!sees("(") && !sees("[") && !sees("{")) fail("a value");
    Expression group = {sees("(") ? Kind::kTuple : sees("[") ? Kind::kList : Kind::kDict};
    advance();
    const bool has_comma = items(group, group.kind == Kind::kTuple ? ")" : group.kind == Kind::kList ? "]" : "}");
    if (group.kind == Kind::kTuple && group.parts.size() == 1 && !has_comma) return std::move(group.parts[0]);
    return group;
  }

  Expression negated() {
    if (sees(Token::Kind::kNumber)) return number('-' + advance());
    return call_of("torch.neg", expression(kSignStrength));
  }

  Expression expression(int least_strength = 0) {
    Nesting nesting(depth_);
    if (accept("not")) return call_of("torch.__not__", expression());
    Expression whole = accept("-") ? negated() : atom();
    for (;; nesting.deepen()) {
      const Infix* infix = std::ranges::find_if(kInfixes, [&](const Infix& one) { return sees(one.sign); });
      if (accept(".")) {
        whole = wrapped(Kind::kAttribute, std::move(whole), name());
      } else if (accept("(")) {
        whole = wrapped(Kind::kCall, std::move(whole));
        items(whole, ")");
      } else if (accept("[")) {
        whole = wrapped(Kind::kIndex, std::move(whole));
        items(whole, "]");
      } else if (infix != std::end(kInfixes) && infix->strength >= least_strength) {
        const bool is_not = advance() == "is" && accept("not");
        whole = call_of(is_not ? "torch.__isnot__" : infix->function, std::move(whole));
        whole.parts.push_back(expression(infix->strength + 1));
      } else {
        return whole;
      }
    }
  }

  // An expression, or a tuple without its brackets.
  Expression expressions() {
    Expression first = expression();
    if (!sees(",")) return first;
    Expression tuple = wrapped(Kind::kTuple, std::move(first));
    while (accept(",") && !sees("=") && !sees(Token::Kind::kNewline)) tuple.parts.push_back(expression());
    return tuple;
  }

  void assignment(Statement& statement) {
    if (accept("del")) {
      Expression item = expression();
      if (item.kind != Kind::kIndex) fail("an item to delete");
      statement.value = wrapped(Kind::kCall, {Kind::kGlobal, "torch.Delete"});
      std::ranges::move(item.parts, std::back_inserter(statement.value.parts));
      return end_line();
    }
    statement.value = accept("pass") ? Expression{.text = "None"} : expressions();
    if (accept(":")) expression();
    if (accept("=")) statement.target = std::exchange(statement.value, expressions());
    end_line();
  }

  Statement statement() {
    Statement statement = {.line = tokens_.line()};
    if (accept("if")) {
      statement.kind = Statement::Kind::kIf;
      statement.value = expression();
      statement.body = block();
      if (accept("else")) statement.otherwise = block();
    } else if (accept("for")) {
      statement.kind = Statement::Kind::kFor;
      statement.target = {Kind::kName, name()};
      for (const char* word : {"in", "range", "("}) need(word);
      statement.value = expression();
      need(")");
      statement.body = block();
    } else if (sees("while") || sees("with")) {
      statement.kind = advance() == "while" ? Statement::Kind::kWhile : Statement::Kind::kWith;
      statement.value = expression();
      if (accept("as")) statement.target = {Kind::kName, name()};
      statement.body = block();
    } else if (accept("def")) {
      statement.kind = Statement::Kind::kDefine;
      statement.function = std::make_shared<const Function>(function());
    } else {
      assignment(statement);
    }
    return statement;
  }

  // Only a function's own block, which has a result, may end with a return.
  Block block(Expression* result = nullptr) {
    const Nesting nesting(depth_);
    begin_block();
    Block statements;
    while (!sees(Token::Kind::kDedent) && !sees("return")) statements.push_back(statement());
    if (result != nullptr && accept("return")) {
      if (!sees(Token::Kind::kNewline)) *result = expressions();
      end_line();
    }
    if (!accept(Token::Kind::kDedent)) fail("the end of the block");
    return statements;
  }

  void type_and_fallback(Parameter& parameter) {
    if (accept(":")) parameter.type = expression();
    if (accept("=")) parameter.fallback = expression();
  }

  Function function() {
    Function defined = {name()};
    need("(");
    while (!accept(")")) {
      if (!accept("*")) type_and_fallback(defined.parameters.emplace_back(Parameter{name()}));
      if (!sees(")")) need(",");
    }
    if (accept("->")) expression();
    defined.body = block(&defined.result);
    return defined;
  }

  void add_function(Functions& functions) {
    Function defined = function();
    functions.insert_or_assign(std::string(defined.name), std::move(defined));
  }

  Class class_definition() {
    Class defined = {name()};
    if (accept("(")) {
      defined.base = expression().text;
      need(")");
    }
    need(":");
    end_line();
    // A class with nothing in it is saved with no block.
    if (!accept(Token::Kind::kIndent)) return defined;
    while (!accept(Token::Kind::kDedent)) {
      if (accept("def")) {
        add_function(defined.methods);
        continue;
      }
      // __annotations__["0"] = T declares a field whose name is no identifier. No code needs to know of it.
      const Expression field = expression();
      Parameter declared = {field.text};
      type_and_fallback(declared);
      end_line();
      if (field.kind == Kind::kName && field.text != "pass") defined.fields.push_back(std::move(declared));
    }
    return defined;
  }

  Tokens tokens_;
  Token token_;
  int depth_ = 0;
};

}  // namespace

SourceFile parse_source(std::string_view source) { return Parser(source).file(); }

}  // namespace thimble::torch::script
