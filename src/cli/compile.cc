// thimble compile.
#include "cli/errors.h"
#include "cli/loading.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::cli {

void compile_command(const ModelChoice& model, const std::string& destination) {
  require(!is_same_file(model.path, destination), "{}: this is the model itself; give -o another path", destination);
  const Buffer program = within(model.path, [&] {
    const Source source(model);
    require(!source.is_program(), "this is already a .thimble file; compile the model that it came from");
    Buffer compiled = compile(source.import());
    const Model::Handle verified = open_program(compiled, {});
    return compiled;
  });
  StagedFile(destination, {reinterpret_cast<const char*>(program.data()), program.capacity()}).commit();
  print(text("{}: {}", destination, with_unit(static_cast<double>(program.capacity()), "B")));
}

}  // namespace thimble::cli
