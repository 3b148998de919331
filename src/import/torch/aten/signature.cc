// Binds a call's arguments to the parameters of a signature.
#include <sstream>

#include "import/torch/aten/call.h"

namespace thimble::torch {
namespace {

constexpr std::string_view kIdleKeywords[] = {"device",       "generator",  "layout",       "memory_format",
                                              "non_blocking", "pin_memory", "requires_grad"};

Datum literal(std::string_view text) {
  if (text.find_first_of("-0123456789") != 0) return Datum::string(std::string(text));
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double number = 0;
  stream >> number;
  return text.find_first_of(".e") == std::string_view::npos ? Datum::integer(static_cast<int64_t>(number))
                                                            : Datum::real(number);
}

struct Parameter {
  explicit Parameter(std::string_view word) {
    const size_t mark = std::min(word.find_first_of("?="), word.size());
    const size_t colon = std::min(word.find(':'), mark);
    name = word.substr(0, colon);
    kinds = word.substr(colon, mark - colon);
    fallback = word.substr(mark);
  }

  // Nothing if the argument does not suit.
  std::optional<Datum> take() const {
    if (argument == nullptr && fallback.empty()) return std::nullopt;
    if (argument == nullptr || argument->is_none()) {
      if (fallback.empty() && !kinds.empty()) return std::nullopt;
      return fallback.size() > 1 ? literal(fallback.substr(1)) : Datum();
    }
    const char kind = "nbifstlldo"[static_cast<size_t>(argument->kind())];
    if (!kinds.empty() && kinds.find(kind) == std::string_view::npos) return std::nullopt;
    return *argument;
  }

  std::string_view name;
  std::string_view kinds;
  std::string_view fallback;
  const Datum* argument = nullptr;
};

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

std::optional<Bindings> bind(std::string_view signature, const Arguments& arguments) {
  const bool takes_more = signature.ends_with("...");
  std::vector<Parameter> parameters;
  for (const std::string_view word : words_of(signature)) {
    if (word != "...") parameters.emplace_back(word);
  }

  if (arguments.positional.size() > parameters.size() && !takes_more) return std::nullopt;
  for (size_t place = 0; place < std::min(parameters.size(), arguments.positional.size()); ++place) {
    parameters[place].argument = &arguments.positional[place];
  }
  for (const auto& keyword : arguments.keywords) {
    // PyTorch's schemas use the two names alike.
    const std::string_view name = keyword.first == "input" ? std::string_view("self") : keyword.first;
    const auto parameter =
        std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& one) { return one.name == name; });
    if (parameter != parameters.end() && parameter->argument == nullptr) {
      parameter->argument = &keyword.second;
    } else if (!takes_more && std::count(std::begin(kIdleKeywords), std::end(kIdleKeywords), name) == 0) {
      return std::nullopt;
    }
  }

  Bindings bindings;
  for (const Parameter& parameter : parameters) {
    std::optional<Datum> argument = parameter.take();
    if (!argument) return std::nullopt;
    bindings.emplace_back(parameter.name, std::move(*argument));
  }
  return bindings;
}

}  // namespace thimble::torch
