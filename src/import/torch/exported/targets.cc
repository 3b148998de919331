#include "import/torch/exported/targets.h"

#include <algorithm>
#include <map>

namespace thimble::torch::exported {

std::string operator_name(std::string_view target) {
  static const std::map<std::string_view, std::string_view> on_numbers = {{"_operator.and_", "__and__"},
                                                                          {"_operator.lshift", "__lshift__"},
                                                                          {"_operator.mod", "remainder"},
                                                                          {"_operator.or_", "__or__"},
                                                                          {"_operator.pos", "positive"},
                                                                          {"_operator.rshift", "__rshift__"},
                                                                          {"_operator.truediv", "div"},
                                                                          {"torch._sym_sqrt", "sqrt"},
                                                                          {"torch.sym_float", "Float"},
                                                                          {"torch.sym_int", "Int"},
                                                                          {"torch.sym_ite", "where"},
                                                                          {"torch.sym_max", "maximum"},
                                                                          {"torch.sym_min", "minimum"},
                                                                          {"torch.sym_not", "__not__"},
                                                                          {"torch.sym_sqrt", "sqrt"},
                                                                          {"abs", "abs"},
                                                                          {"max", "maximum"},
                                                                          {"min", "minimum"}};
  if (on_numbers.contains(target)) return "aten::" + std::string(on_numbers.at(target));
  const auto take_word = [&] {
    const std::string word(target.substr(0, target.find('.')));
    target.remove_prefix(std::min(word.size() + 1, target.size()));
    return word;
  };
  const std::string module = take_word();
  if (module == "_operator" || module == "math") return "aten::" + take_word();
  if (module != "torch" || take_word() != "ops") return module + '.' + std::string(target);
  const std::string space = take_word();
  return space + "::" + take_word();
}

}  // namespace thimble::torch::exported
