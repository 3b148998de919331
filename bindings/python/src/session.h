// A session that takes all its inputs at each run, and gives outputs that are the caller's to keep.
#pragma once

#include "arrays.h"
#include "model.h"

namespace thimble::python {

class Session {
 public:
  // `convert(index, value)` makes an array that view_array takes.
  Session(nb::object model, const thimble_session_options& options, const nb::list& input_dtypes,
          const nb::list& output_dtypes, nb::callable convert);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  nb::object run(const nb::tuple& values);
  void cancel();
  void reset();

 private:
  struct Input {
    thimble_type type;
    nb::object dtype;
    nb::object array = {};  // during a run
    TensorParts parts = {};
  };

  struct Output {
    nb::object dtype;
    Recycler recycler = {};
    // During a run.
    std::shared_ptr<Block> block = {};
    thimble_tensor tensor = {};
  };

  class Turn;

  void lend_inputs(const nb::tuple& values);
  nb::object converted(size_t index, nb::handle value) const;
  // These need no GIL.
  void bind_outputs();
  void collect_outputs();

  nb::object model_;
  nb::callable convert_;
  int process_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  bool is_busy_ = false;
  bool are_sizes_foreseeable_ = true;
  std::atomic<bool> is_cancelled_ = false;
  thimble_session* handle_ = nullptr;
};

}  // namespace thimble::python
