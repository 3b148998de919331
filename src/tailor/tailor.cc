#include "tailor/tailor.h"

#include "graph/error.h"

namespace thimble::tailor {

std::vector<std::string> target_names() { return {"host"}; }

std::string wrong_usage(const Options& options) {
  return options.models.empty() && !options.all_ops ? "name a model" : "";
}

void run(const Options& /*options*/) { throw Error(unsupported("this build cannot tailor")); }

}  // namespace thimble::tailor
