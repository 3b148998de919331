#include "import/common/message.h"

#include <protozero/pbf_reader.hpp>

#include "graph/error.h"

namespace thimble {
namespace {

using Wire = protozero::pbf_wire_type;

[[noreturn]] void damaged() { throw Error(invalid_model("the file is cut short or damaged")); }

}  // namespace

struct Message::Field {
  Wire wire = Wire::unknown;
  uint64_t number = 0;
  std::string_view bytes = {};  // for all but a varint
};

void Message::visit(uint32_t number, FunctionRef<void(const Field&)> action) const try {
  protozero::pbf_reader reader(bytes_.data(), bytes_.size());
  while (reader.next(number)) {
    Field field = {reader.wire_type()};
    if (field.wire == Wire::varint) {
      field.number = reader.get_uint64();
    } else if (field.wire == Wire::length_delimited) {
      const protozero::data_view view = reader.get_view();
      field.bytes = {view.data(), view.size()};
    } else {
      const char* start = reader.data().data();
      reader.skip();
      field.bytes = {start, reader.data().data()};
    }
    action(field);
  }
} catch (const protozero::exception&) {
  damaged();
}

bool Message::has(uint32_t field) const {
  bool found = false;
  visit(field, [&](const Field& /*seen*/) { found = true; });
  return found;
}

int64_t Message::integer(uint32_t field) const {
  uint64_t last = 0;
  visit(field, [&](const Field& seen) { last = seen.number; });
  return static_cast<int64_t>(last);
}

std::string_view Message::text(uint32_t field) const {
  std::string_view last;
  visit(field, [&](const Field& seen) { last = seen.bytes; });
  return last;
}

std::vector<std::string_view> Message::texts(uint32_t field) const {
  std::vector<std::string_view> all;
  visit(field, [&](const Field& seen) { all.push_back(seen.bytes); });
  return all;
}

std::vector<Message> Message::messages(uint32_t field) const {
  std::vector<Message> all;
  visit(field, [&](const Field& seen) { all.emplace_back(seen.bytes); });
  return all;
}

std::vector<int64_t> Message::integers(uint32_t field) const {
  std::vector<int64_t> all;
  visit(field, [&](const Field& seen) {
    if (seen.wire == Wire::varint) all.push_back(static_cast<int64_t>(seen.number));
    for (std::string_view rest = seen.bytes; !rest.empty();) all.push_back(static_cast<int64_t>(take_varint(rest)));
  });
  return all;
}

std::string Message::fixed(uint32_t field) const {
  std::string all;
  visit(field, [&](const Field& seen) { all += seen.bytes; });
  return all;
}

std::vector<std::pair<std::string_view, Message>> Message::entries(uint32_t field) const {
  std::vector<std::pair<std::string_view, Message>> all;
  visit(field, [&](const Field& seen) { all.emplace_back(Message(seen.bytes).text(1), Message(seen.bytes).text(2)); });
  return all;
}

uint64_t take_varint(std::string_view& bytes) try {
  const char* next = bytes.data();
  const uint64_t value = protozero::decode_varint(&next, next + bytes.size());
  bytes.remove_prefix(static_cast<size_t>(next - bytes.data()));
  return value;
} catch (const protozero::exception&) {
  damaged();
}

}  // namespace thimble
