// Custom operators for C++20: lambdas, spans and exceptions over custom.h, whose comments give the full rules.
#ifndef THIMBLE_CUSTOM_HPP
#define THIMBLE_CUSTOM_HPP

#include "thimble/custom.h"
#include "thimble/thimble.hpp"

namespace thimble::inline api {

// An input or output of a custom node.
class Operand {
 public:
  explicit Operand(thimble_operand& operand) : operand_(&operand) {}

  thimble_type type() const { return operand_->type; }
  std::span<const int64_t> shape() const { return {operand_->dims, static_cast<size_t>(operand_->rank)}; }
  // The elements, or none where they are not known yet. Throws unless T is their type.
  template <class T>
  std::span<T> as() const {
    require_type<std::remove_const_t<T>>(type());
    const auto count = operand_->data != nullptr ? static_cast<size_t>(thimble_element_count(operand_)) : 0;
    return {static_cast<T*>(operand_->data), count};
  }
  // It has the quantization too.
  thimble_operand& raw() const { return *operand_; }

  // For a shape function to call on an output.
  void set_type(thimble_type type) const { operand_->type = type; }
  void set_shape(std::span<const int64_t> dims) const {
    if (dims.size() > THIMBLE_MAX_RANK) throw Error(THIMBLE_INVALID_ARGUMENT, "an output has too many dimensions");
    operand_->rank = static_cast<int32_t>(dims.size());
    for (size_t axis = 0; axis < dims.size(); ++axis) operand_->dims[axis] = dims[axis];
  }
  void set_shape(std::initializer_list<int64_t> dims) const { set_shape(std::span(dims.begin(), dims.size())); }

 private:
  thimble_operand* operand_;
};

class CustomNode {
 public:
  CustomNode(const thimble_node& node, const thimble_context* context) : node_(node), context_(context) {}

  size_t input_count() const { return node_.input_count; }
  bool has_input(size_t index) const { return index < node_.input_count && node_.inputs[index] != nullptr; }
  // These two throw if there is no such one.
  Operand input(size_t index) const {
    return operand(has_input(index) ? node_.inputs[index] : nullptr, "input", index);
  }
  Operand output(size_t index = 0) const {
    return operand(index < node_.output_count ? node_.outputs[index] : nullptr, "output", index);
  }

  int64_t integer(const char* name, int64_t fallback) const { return thimble_int_attribute(&node_, name, fallback); }
  double real(const char* name, double fallback) const { return thimble_real_attribute(&node_, name, fallback); }
  std::string_view text(const char* name, const char* fallback = "") const {
    return thimble_text_attribute(&node_, name, fallback);
  }
  // The elements of any attribute, or none if it is missing or empty. Throws unless T is their type.
  template <class T>
  std::span<const T> list(const char* name) const {
    const thimble_tensor* value = thimble_find_attribute(&node_, name);
    if (value == nullptr || value->bytes == 0) return {};
    require_type<T>(value->type);
    return {static_cast<const T*>(value->data), value->bytes / sizeof(T)};
  }

  // Calls work(task) for tasks [0, count); in a kernel, on the session's threads. It must not throw.
  template <class Work>
  void parallel(int32_t count, Work work) const {
    const auto call = [](void* user, int32_t task, int32_t /*thread*/) noexcept { (*static_cast<Work*>(user))(task); };
    if (context_ != nullptr) return context_->parallel(context_, count, call, &work);
    for (int32_t task = 0; task < count; ++task) work(task);
  }

 private:
  static Operand operand(thimble_operand* found, const char* kind, size_t index) {
    if (found != nullptr) return Operand(*found);
    throw Error(THIMBLE_INVALID_ARGUMENT, std::string("the node has no ") + kind + ' ' + std::to_string(index));
  }

  const thimble_node& node_;
  const thimble_context* context_;
};

// As thimble_operator. What a function throws becomes the error of the call that it ran in.
struct Operator {
  using Function = std::function<void(const CustomNode&)>;

  std::string names;
  Function shape = {};
  std::vector<std::pair<thimble_type, Function>> kernels = {};
  std::string outputs = {};
  std::string arguments = {};
  bool is_dynamic = false;
};

namespace detail {

class OperatorStore {
 public:
  explicit OperatorStore(std::vector<Operator> operators) : operators_(std::move(operators)) {
    kernels_.reserve(operators_.size());
    for (Operator& one : operators_) {
      std::vector<thimble_kernel>& kernels = kernels_.emplace_back();
      for (auto& [type, function] : one.kernels) kernels.push_back({type, run, &function});
      table.push_back({sizeof(thimble_operator), one.names.c_str(), one.shape ? shape : nullptr, &one.shape,
                       kernels.data(), kernels.size(), one.outputs.c_str(), one.arguments.c_str(),
                       one.is_dynamic ? 1 : 0});
    }
  }

  std::vector<thimble_operator> table;

 private:
  static const char* shape(const thimble_node* node, void* function) noexcept { return run(node, nullptr, function); }

  static const char* run(const thimble_node* node, const thimble_context* context, void* function) noexcept try {
    (*static_cast<Operator::Function*>(function))(CustomNode(*node, context));
    return nullptr;
  } catch (const std::exception& error) {
    // Copying into it cannot throw.
    thread_local char message[512];
    message[std::string_view(error.what()).copy(message, sizeof(message) - 1)] = '\0';
    return message;
  } catch (...) {
    return "it threw something that is no std::exception";
  }

  std::vector<Operator> operators_;
  std::vector<std::vector<thimble_kernel>> kernels_;
};

}  // namespace detail

// For ModelOptions::operators.
inline OperatorTable make_table(std::vector<Operator> operators) {
  const auto store = std::make_shared<const detail::OperatorStore>(std::move(operators));
  return {store->table.data(), store->table.size(), store};
}

}  // namespace thimble::inline api

#endif
