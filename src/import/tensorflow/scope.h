// What the nodes of one model share: variables, tables and other resources, and the files beside the model.
//
// A resource is known at compile time. Its handle is a string constant, told from others by its address, so it passes
// through calls and into subgraphs like any constant. Its contents are constants too, unless a run changes them.
#pragma once

#include <array>
#include <map>

#include "import/tensorflow/lowering.h"

namespace thimble::tf {

class Checkpoint;

struct Resource {
  enum class Kind : uint8_t {
    kVariable,
    kReference,  // a variable of the first generation, whose handle stands for its value
    kTable,
    kArray,
    kStack,
  };

  // A tensor of its contents: a table has its keys and its values, and the others have one at most.
  struct Part {
    DType type = DType::kFloat32;  // for a table
    std::optional<ValueInfo> first = {};
    std::optional<Dims> dims = {};
    std::optional<uint32_t> variable = {};  // in the present Module
  };

  Kind kind = Kind::kVariable;
  std::string name;
  Constant handle = {};
  std::array<Part, 2> parts = {};
  std::optional<Dims> item_dims = {};  // for an array, like `grows`
  bool grows = false;
  std::vector<ValueInfo> unused_keys = {};  // for a table, like `is_set_once`
  bool is_set_once = false;
  bool has_any_shape = false;      // whatever is declared
  bool is_state = false;           // a run changes it
  bool was_read_as_fixed = false;  // in the present Module
};

class Scope {
 public:
  // The resource that a node such as VarHandleOp stands for.
  Resource& define(Lowering& node, Resource::Kind kind);
  static Value handle(Builder& b, const Resource& resource);
  // Null if the value is not a handle.
  Resource* find(const Builder& b, Value value) const;
  // The resource of this kind whose handle is the node's first input.
  Resource& of(const Lowering& node, Resource::Kind kind) const;

  Value read(Builder& b, Resource& resource, size_t part = 0);
  void write(Builder& b, Resource& resource, Value value, size_t part = 0);
  void allow_any_shape(Resource& resource);
  // The present value if this is a reference to a variable, and otherwise the value itself.
  Value dereference(Builder& b, Value value);

  // Starts on another Module. While initializing, writes set the first values rather than change state.
  void start(bool is_initializing);
  bool is_initializing() const { return is_initializing_; }
  // Whether something was taken for a constant and then found to change, so that the Module must be made again.
  bool is_stale() const { return is_stale_; }
  // From now on, whatever could change is taken to.
  void assume_state() { assumes_state_ = true; }
  // For a graph with no checkpoint, whose initializers give the start of state but not trained weights: throws if a
  // variable was read that no run changes.
  void require_trained() const;

  // Where the files that tables are read from lie; empty if there is no such place.
  std::string asset_folder;
  Checkpoint* checkpoint = nullptr;
  // Added to the error for a resource that has no value.
  std::string advice;

 private:
  std::map<std::string, Resource> resources_;
  std::map<const void*, Resource*> by_handle_;
  bool is_initializing_ = false;
  bool is_stale_ = false;
  bool assumes_state_ = false;
};

// Whether the operator's first input is a reference to a variable rather than its value.
bool takes_reference(std::string_view op);

// The same constant as a value of this Builder's graph.
Value add_constant(Builder& b, const ValueInfo& constant);

}  // namespace thimble::tf
