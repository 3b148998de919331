// What each format's importer is given, and gives back. Faults are thrown as Error.
#pragma once

#include <map>

#include "graph/graph.h"

namespace thimble {

struct ImportRequest {
  std::string path;                  // UTF-8; empty for a model in memory
  std::span<const std::byte> bytes;  // empty for a folder; they outlast the Module
  std::string signature = {};        // empty for the default
  // Tensors to feed and fetch, in this order; empty for the model's own. A port that is asked for by a name has that
  // name among its own.
  std::vector<std::string> inputs = {};
  std::vector<std::string> outputs = {};
  Logger log = {};
  CustomOperators custom_operators = {};
};

struct Imported {
  std::string format;
  // If any operator is unsupported, only the ports and their values' encodings need be there.
  Module module = {};
  std::vector<std::string> signatures = {};
  // How many the outputs need of each of the source's operators.
  std::map<std::string, int> operators = {};
  // For each unsupported operator, or use of one such as "LSTM with peepholes", the names of its nodes.
  std::map<std::string, std::vector<std::string>> unsupported = {};
  // Of all the files that were read, for the Quota. A graph that came from no file is as good as unlimited.
  uint64_t source_bytes = uint64_t{1} << 40;
};

// Each tells from the content whether a file is meant to be of its format, damaged or not.
bool is_tflite(const ImportRequest& request);
Imported import_tflite(const ImportRequest& request);
bool is_tensorflow(const ImportRequest& request);
Imported import_tensorflow(const ImportRequest& request);
bool is_exported(const ImportRequest& request);
Imported import_exported(const ImportRequest& request);
bool is_onnx(const ImportRequest& request);
Imported import_onnx(const ImportRequest& request);
// Also true of what torch.save writes, which is refused. The name of an input may end in :TYPE[DIMS].
bool is_torchscript(const ImportRequest& request);
Imported import_torchscript(const ImportRequest& request);

// With whichever importer knows the format, under a Quota.
Imported import_model(const ImportRequest& request);

// One error that names every unsupported operator; success if there are none.
Status unsupported_operators(const Imported& imported);

// Optimizes, unless THIMBLE_OPTIMIZE is 0, and writes the Program.
Buffer compile(Imported imported);

}  // namespace thimble
