#include "cli/custom_ops.h"

#include "backends/plugin/library_file.h"
#include "base/folder.h"
#include "cli/errors.h"
#include "runtime/custom_call.h"

namespace thimble::cli {

CustomOperators load_custom_operators(const std::string& path) {
  if (path.empty()) return {};
  return within("--custom-ops " + path, [&] {
    // The system would look for a bare name in its own folders.
    Text whole;
    check(os::canonical_path(path.c_str(), whole));
    os::Library* library = nullptr;
    check(plugin::open_library_file(whole.c_str(), library));
    void* entry = os::find_symbol(library, "thimble_custom_operators");
    require(entry != nullptr, "the library does not export thimble_custom_operators");
    CustomOperators operators;
    operators.first = reinterpret_cast<decltype(&thimble_custom_operators)>(entry)(&operators.count);
    check(check_operators(operators));
    return operators;
  });
}

}  // namespace thimble::cli
