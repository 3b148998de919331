#include "delegate/programs.h"

#include <cstring>
#include <mutex>
#include <vector>

#include "graph/error.h"

namespace thimble::delegate {
namespace {

bool is_same(const OpenProgram& known, const Buffer& bytes, const thimble_model_options& options) {
  return known.model->log().callback == options.log && known.model->log().user == options.log_user &&
         known.bytes.capacity() == bytes.capacity() &&
         std::memcmp(known.bytes.data(), bytes.data(), bytes.capacity()) == 0;
}

}  // namespace

std::shared_ptr<const OpenProgram> open_program(Buffer bytes, const thimble_model_options& options) {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<const OpenProgram>> programs;
  const std::lock_guard lock(mutex);
  std::erase_if(programs, [](const auto& program) { return program.expired(); });
  for (const auto& program : programs) {
    if (auto known = program.lock(); known != nullptr && is_same(*known, bytes, options)) return known;
  }
  const auto opened = std::make_shared<OpenProgram>();
  opened->bytes = std::move(bytes);
  check(Model::open({opened->bytes.data(), opened->bytes.capacity()}, options, opened->model));
  programs.push_back(opened);
  return opened;
}

}  // namespace thimble::delegate
