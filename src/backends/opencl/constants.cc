#include "backends/opencl/constants.h"

namespace thimble::opencl {

Status Constants::acquire(Device& device, const Model& model, Constants*& constants) {
  const ProcessLock lock;
  constants = device.constants;
  while (constants != nullptr && &constants->model_ != &model) constants = constants->next_;
  if (constants == nullptr) {
    Owned<Constants> made;
    THIMBLE_TRY(make_owned(made, device, model));
    made->next_ = device.constants;
    constants = device.constants = made.release();
  }
  ++constants->users_;
  return {};
}

void Constants::release() {
  const ProcessLock lock;
  if (--users_ != 0) return;
  Constants** link = &device_.constants;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  Destroy()(this);
}

Constants::~Constants() {
  for (const auto* entries : {&weights_, &tables_}) {
    entries->for_each([&](const Entry& entry) { device_.cl.ReleaseMemObject(entry.buffer); });
  }
}

Status Constants::upload(Uploader uploader, ByteSpan bytes, cl_mem& buffer) const {
  const Driver& cl = device_.cl;
  THIMBLE_TRY(device_.make_buffer(bytes.size(), buffer));
  if (bytes.empty()) return {};
  cl_int code =
      cl.EnqueueWriteBuffer(uploader.queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
  // Other Sessions have other queues.
  if (code == CL_SUCCESS) code = cl.Finish(uploader.queue);
  if (code != CL_SUCCESS) cl.ReleaseMemObject(buffer);
  return outcome(code, "upload weights");
}

Status Constants::weights(Uploader uploader, const Tensor& tensor, bool as_halves, const cl_mem*& buffer) {
  const ProcessLock lock;
  const auto count = static_cast<size_t>(stored_elements(tensor.layout, tensor.shape));
  const ByteSpan stored(tensor.as<std::byte>(), count * element_size(tensor.type));
  const auto key = reinterpret_cast<uintptr_t>(tensor.data);
  Entry* entry = weights_.find(
      key, [&](const Entry& other) { return other.bytes.size() == stored.size() && other.as_halves == as_halves; });
  if (entry == nullptr) {
    Array<uint16_t> halves;
    if (as_halves) {
      THIMBLE_TRY(halves.create(count));
      std::transform(tensor.as<float>(), tensor.as<float>() + count, halves.begin(), to_float16);
      ++uploader.counters.packed;
    }
    const ByteSpan sent = as_halves ? std::as_bytes(halves.span()) : stored;
    THIMBLE_TRY(memory_.make(entry));
    *entry = {key, nullptr, stored, as_halves, nullptr};
    THIMBLE_TRY(upload(uploader, sent, entry->buffer));
    uploader.counters.weight_bytes += sent.size();
    weights_.add(*entry);
  }
  buffer = &entry->buffer;
  return {};
}

Status Constants::table(Uploader uploader, ByteSpan bytes, const cl_mem*& buffer) {
  const ProcessLock lock;
  const uint64_t key = hash(bytes);
  Entry* entry = tables_.find(key, [&](const Entry& other) {
    return std::equal(bytes.begin(), bytes.end(), other.bytes.begin(), other.bytes.end());
  });
  if (entry == nullptr) {
    std::span<std::byte> copy;
    THIMBLE_TRY(memory_.make(copy, bytes.size()));
    copy_bytes(copy.data(), bytes.data(), bytes.size());
    THIMBLE_TRY(memory_.make(entry));
    *entry = {key, nullptr, copy, false, nullptr};
    THIMBLE_TRY(upload(uploader, bytes, entry->buffer));
    tables_.add(*entry);
  }
  buffer = &entry->buffer;
  return {};
}

}  // namespace thimble::opencl
