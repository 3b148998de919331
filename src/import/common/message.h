// A serialized protocol buffer, read where it lies. Damage is thrown as Error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/function_ref.h"

namespace thimble {

// Fields are asked for by their numbers. One that is missing is empty or 0, and of a repeated scalar the last counts.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return bytes_; }
  bool has(uint32_t field) const;
  int64_t integer(uint32_t field) const;
  std::string_view text(uint32_t field) const;
  Message message(uint32_t field) const { return Message(text(field)); }

  std::vector<std::string_view> texts(uint32_t field) const;
  std::vector<Message> messages(uint32_t field) const;
  // These two take packed and unpacked fields. The second gives the bytes of fixed-size numbers, joined.
  std::vector<int64_t> integers(uint32_t field) const;
  std::string fixed(uint32_t field) const;
  // A map whose keys are strings, in the file's order.
  std::vector<std::pair<std::string_view, Message>> entries(uint32_t field) const;

 private:
  struct Field;
  void visit(uint32_t number, FunctionRef<void(const Field&)> action) const;

  std::string_view bytes_;
};

// Takes a varint off the front.
uint64_t take_varint(std::string_view& bytes);

}  // namespace thimble
