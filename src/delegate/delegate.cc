// The functions that TFLite and apps call. No exception leaves them.
#include "thimble/delegate.h"

#include "delegate/backends.h"
#include "delegate/kernel.h"
#include "delegate/reports.h"
#include "delegate/tensors.h"

namespace thimble::delegate {
namespace {

struct Delegate : abi::Delegate {
  Options options;
};

// TFLite makes the kernels during `replace`, and has no room to pass them anything of this one graph.
thread_local const std::shared_ptr<const Claim>* claim_being_made = nullptr;

template <class Work>
abi::Result guarded(abi::Context* context, const Work& work) try {
  work();
  return abi::Result::kOk;
} catch (const std::exception& error) {
  context->report(context, "Thimble: %s.", error.what());
  return abi::Result::kError;
}

// Null on failure, which TFLite learns of when it prepares the node.
void* create_kernel(abi::Context* context, const char* buffer, size_t /*length*/) {
  const auto& partition = *reinterpret_cast<const abi::Partition*>(buffer);
  const Options& options = static_cast<const Delegate*>(partition.delegate)->options;
  Kernel* kernel = nullptr;
  guarded(context, [&] { kernel = new Kernel(*claim_being_made, partition, options); });
  return kernel;
}

void destroy_kernel(abi::Context* context, void* made) {
  const std::unique_ptr<Kernel> kernel(static_cast<Kernel*>(made));
  if (kernel != nullptr) kernel->restore_buffers(*context);
}

template <void (Kernel::*kMethod)(abi::Context&)>
abi::Result call_kernel(abi::Context* context, abi::Node* node) {
  if (node->kernel == nullptr) return abi::Result::kError;
  return guarded(context, [&] { (static_cast<Kernel*>(node->kernel)->*kMethod)(*context); });
}

constexpr abi::Registration kRegistration = {.create = create_kernel,
                                             .destroy = destroy_kernel,
                                             .prepare = call_kernel<&Kernel::prepare>,
                                             .invoke = call_kernel<&Kernel::invoke>,
                                             .custom_name = "ThimbleDelegate",
                                             .version = 1};

// TFLite calls this for each graph of a model, the bodies of its loops too.
void take_nodes(abi::Context& context, Delegate& delegate) {
  const Options& options = delegate.options;
  const auto claim = std::make_shared<const Claim>(context);
  const std::string rest = claim->describe_rest();
  if (options.no_fallback && !rest.empty()) {
    throw Error(unsupported("falling back to TFLite is disabled, but it would have to run {}", rest));
  }
  options.log.write(THIMBLE_LOG_INFO, "claimed {} of {} nodes{}{}",
                    {claim->nodes().size(), claim->graph_size(), rest.empty() ? "" : ". TFLite runs ", rest});
  claim_being_made = &claim;
  const abi::Result result = context.replace(&context, kRegistration, make_list(claim->nodes()).get(), &delegate);
  claim_being_made = nullptr;
  expect(result == abi::Result::kOk, "TFLite cannot hand over its nodes");
}

TfLiteDelegate* create(Options options) {
  settle_backends(options);
  if (!options.plot_path.empty()) start_plots(options.plot_path);
  auto delegate = std::make_unique<Delegate>();
  delegate->prepare = [](abi::Context* context, abi::Delegate* self) {
    return guarded(context, [&] { take_nodes(*context, *static_cast<Delegate*>(self)); });
  };
  delegate->flags = abi::kAllowsDynamicTensors;
  delegate->options = std::move(options);
  return reinterpret_cast<TfLiteDelegate*>(static_cast<abi::Delegate*>(delegate.release()));
}

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

Logger logger_of(const thimble_delegate_options& given) {
  if (given.log != nullptr) return {given.log, given.log_user};
  return standard_error(given.profile != 0 ? THIMBLE_LOG_INFO : THIMBLE_LOG_WARNING);
}

Options options_of(const thimble_delegate_options& given) {
  return {.backends = or_empty(given.backends),
          .threads = given.threads,
          .backend_path = or_empty(given.backend_path),
          .cache_dir = or_empty(given.cache_dir),
          .fp16 = given.fp16 != 0,
          .tuning = given.tuning,
          .no_fallback = given.no_fallback != 0,
          .profile = given.profile != 0,
          .plot_path = or_empty(given.plot_path),
          .log = logger_of(given)};
}

}  // namespace
}  // namespace thimble::delegate

using namespace thimble::delegate;

TfLiteDelegate* thimble_delegate_create(const thimble_delegate_options* options) {
  thimble_delegate_options given = {};
  try {
    if (options != nullptr) {
      thimble::expect(options->struct_size >= sizeof(size_t), "struct_size is not set");
      thimble::copy_bytes(&given, options, std::min(options->struct_size, sizeof(given)));
    }
    return create(options_of(given));
  } catch (const std::exception& error) {
    logger_of(given).write(THIMBLE_LOG_WARNING, "there is no delegate: {}", {error.what()});
    return nullptr;
  }
}

void thimble_delegate_free(TfLiteDelegate* delegate) {
  delete static_cast<Delegate*>(reinterpret_cast<thimble::delegate::abi::Delegate*>(delegate));
}

// TFLite's interface for external delegates. Its own tools pass no callback.
extern "C" THIMBLE_DELEGATE_API TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys,
                                                                              const char* const* values, size_t count,
                                                                              void (*report)(const char*)) try {
  std::vector<Setting> settings;
  for (size_t index = 0; index < count; ++index) {
    settings.push_back({or_empty(keys[index]), or_empty(values[index])});
  }
  return create(parse_settings(settings));
} catch (const std::exception& error) {
  if (report != nullptr) {
    report(error.what());
  } else {
    standard_error(THIMBLE_LOG_WARNING).write(THIMBLE_LOG_WARNING, "there is no delegate: {}", {error.what()});
  }
  return nullptr;
}

extern "C" THIMBLE_DELEGATE_API void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) {
  thimble_delegate_free(delegate);
}
