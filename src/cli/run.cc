// thimble run.
#include <list>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/npy.h"
#include "cli/inputs.h"
#include "cli/loading.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "cli/results.h"
#include "ops/detection.h"

namespace thimble::cli {
namespace {

bool is_needed(const Model& model, const Port& input) {
  const auto reads_it = [&](const NodeDecl& node) { return std::ranges::count(node.inputs, input.tensor) != 0; };
  return std::ranges::any_of(model.program().subgraphs[0].nodes, reads_it) ||
         std::ranges::count(model.outputs(), input.tensor, &Port::tensor) != 0;
}

std::vector<Tensor> read_inputs(const Model& model, const Source& source, const std::vector<Assignment>& files,
                                const std::vector<Assignment>& shapes, const MediaChoice& media) {
  const auto paths = by_input(model, files);
  const auto dims = by_input(model, shapes);
  std::vector<std::string> missing;
  for (size_t index = 0; index < paths.size(); ++index) {
    const Port& port = model.inputs()[index];
    if (paths[index] || !is_needed(model, port)) continue;
    missing.push_back(
        text("\"{}\" ({}{})", port.name(), model.tensor(port).type, port.has_rank ? text(" {}", port.dims) : ""));
  }
  require(missing.empty(), "no file is given for {} {}. Add --input [NAME=]FILE",
          missing.size() == 1 ? "input" : "inputs", joined(missing));

  std::vector<Tensor> inputs;
  for (const Port& port : model.inputs()) {
    const Slot slot = {port, model.tensor(port), source.bytes()};
    const std::optional<std::string>& path = paths[inputs.size()];
    inputs.push_back(path ? read_input(*path, slot, dims[inputs.size()], media)
                          : make_tensor(slot.tensor.type, port.usual_dims));
  }
  return inputs;
}

// Replaces nothing until every file is written.
void save(const std::vector<Tensor>& outputs, const std::string& folder) {
  make_folder(folder);
  std::list<StagedFile> files;
  for (const Tensor& output : outputs)
    files.emplace_back(text("{}/output_{}.npy", folder, files.size()), write_npy(output));
  for (StagedFile& file : files) file.commit();
}

// The DetectObjects node whose results are the model's outputs, in order, if there is one.
const NodeDecl* find_detector(const Model& model) {
  for (const NodeDecl& node : model.program().subgraphs[0].nodes) {
    if (node.op == Op::kDetectObjects && std::ranges::equal(node.outputs, model.outputs(), {}, {}, &Port::tensor))
      return &node;
  }
  return nullptr;
}

// Names a detector's objects, or else the classes of the output whose length is nearest to the labels'.
void print_labelled(const Model& model, const std::vector<Tensor>& outputs, const Labels& labels,
                    const RunOptions& options) {
  const auto name_classes = [&](int64_t classes, const std::string& context) {
    ClassNames names = within(context, [&] { return labels.for_classes(classes, options.label_offset); });
    if (!names.remark.empty()) note(options.labels + ": " + names.remark);
    return names;
  };
  if (const NodeDecl* detector = find_detector(model)) {
    const int classes = decode_attrs<DetectObjectsAttrs>(detector->attrs).classes;
    return print_detections(outputs, name_classes(classes, options.labels), options.top);
  }
  const auto scores = std::ranges::min_element(outputs, {}, [&](const Tensor& output) {
    return class_count(output) == 0 ? INT64_MAX : std::abs(class_count(output) - labels.count());
  });
  require(scores != outputs.end() && class_count(*scores) != 0, "no output holds scores, so --labels cannot be used");
  const char* name = model.outputs()[scores - outputs.begin()].name();
  const ClassNames names =
      name_classes(class_count(*scores), text("{}, for output \"{}\" {}", options.labels, name, scores->shape));
  if (outputs.size() > 1) print(text("{}:", name));
  print_classes(*scores, names, options.top);
}

}  // namespace

void run_command(const RunOptions& options) {
  const std::vector<Assignment> shapes = parse_shapes(options.shapes);
  std::optional<Labels> labels;
  if (!options.labels.empty()) {
    const std::string bytes = read_file(options.labels);
    labels = within(options.labels, [&] { return Labels(bytes); });
  }
  const std::vector<Assignment> files = parse_input_files(options.model.inputs);
  const Model::Handle model = open_model(options.model, files);
  const Owned<Session> session = create_session(*model, options.session);
  const std::vector<Tensor> inputs = read_inputs(*model, Source(options.model), files, shapes, options.media);
  set_inputs(*session, inputs);
  check(session->run());

  std::vector<Tensor> outputs(model->outputs().size());
  for (size_t index = 0; index < outputs.size(); ++index) outputs[index] = output_of(*session, index);
  if (!options.save_folder.empty()) save(outputs, options.save_folder);
  if (labels) print_labelled(*model, outputs, *labels, options);
  for (size_t index = 0; index < outputs.size() && !labels && options.save_folder.empty(); ++index) {
    print_summary(model->outputs()[index].name(), outputs[index]);
  }
}

}  // namespace thimble::cli
