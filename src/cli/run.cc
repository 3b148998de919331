// thimble run.
#include <list>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/npy.h"
#include "cli/loading.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::cli {

void run_command(const RunOptions& options) {
  const std::vector<Assignment> files = parse_input_files(options.model.inputs);
  const Model::Handle model = open_model(options.model, files);
  const auto paths = by_input(*model, files);
  std::vector<Tensor> inputs;
  for (const Port& port : model->inputs()) {
    const auto& path = paths[inputs.size()];
    require(path.has_value(), "input \"{}\" is not given", port.name());
    inputs.push_back(to_type(read_npy(read_file(*path)), model->tensor(port).type));
  }
  const Owned<Session> session = create_session(*model, options.session);
  set_inputs(*session, inputs);
  check(session->run());
  if (options.save_folder.empty()) return;
  make_folder(options.save_folder);
  std::list<StagedFile> staged;
  for (size_t index = 0; index < model->outputs().size(); ++index) {
    thimble_tensor view = {};
    check(session->output(index, view));
    Tensor output;
    output.type = static_cast<DType>(view.type);
    output.shape = Shape(std::span(view.dims, static_cast<size_t>(view.rank)));
    output.data = const_cast<void*>(view.data);
    staged.emplace_back(text("{}/output_{}.npy", options.save_folder, index), write_npy(output));
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace thimble::cli
