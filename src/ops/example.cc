#include "ops/example.h"

#include "ops/checks.h"
#include "ops/text.h"

namespace thimble {
namespace {

// The fields of a Feature, whose lists all have their values in field 1.
enum class Kind : uint8_t { kNone, kBytes, kFloats, kIntegers };

Kind kind_for(DType type) {
  if (type == DType::kString) return Kind::kBytes;
  return type == DType::kFloat32 ? Kind::kFloats : type == DType::kInt64 ? Kind::kIntegers : Kind::kNone;
}

class Reader {
 public:
  Reader(const Node& node, bool stores) : node_(node), stores_(stores) {}

  Status read(std::string_view example) {
    const auto [is_list, is_required] = node_.attrs<ReadFeatureAttrs>();
    std::string_view found;
    bool is_found = false;
    each(example, is_list != 0 ? 2 : 1, [&](std::string_view map) {
      each(map, 1, [&](std::string_view entry) {
        if (last(entry, 1) != text_at(node_.input(1), 0)) return;
        found = last(entry, 2);
        is_found = true;
      });
    });
    if (is_list != 0) each(found, 1, [&](std::string_view step) { read_step(step); });
    if (is_list == 0 && !found.empty()) read_step(found);
    THIMBLE_REQUIRE(!is_damaged_, "it is not a serialized Example");
    THIMBLE_REQUIRE(!is_other_type_, "its values are not {}", node_.output().type);
    THIMBLE_REQUIRE(is_found || is_required == 0, "it is missing");
    return {};
  }

  int64_t values = 0;
  int64_t steps = 0;

 private:
  uint64_t take_varint(std::string_view& bytes) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(take(bytes, 1)[0]);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    is_damaged_ = true;
    return 0;
  }

  std::string_view take(std::string_view& bytes, uint64_t count) {
    is_damaged_ |= count > bytes.size();
    const std::string_view taken(bytes.data(), static_cast<size_t>(std::min<uint64_t>(count, bytes.size())));
    bytes.remove_prefix(taken.size());
    return taken;
  }

  // A number is given as its bytes, like a packed list of one.
  void each(std::string_view message, uint64_t field, FunctionRef<void(std::string_view)> action) {
    while (!message.empty() && !is_damaged_) {
      const uint64_t tag = take_varint(message);
      const uint64_t wire = tag % 8;
      std::string_view ahead = message;
      const uint64_t number = wire == 0 || wire == 2 ? take_varint(wire == 0 ? ahead : message) : 0;
      is_damaged_ |= (wire > 2 && wire != 5) || tag < 8;
      const std::string_view bytes = take(message, wire == 0   ? message.size() - ahead.size()
                                                   : wire == 2 ? number
                                                   : wire == 1 ? 8
                                                               : 4);
      if (tag / 8 == field) action(bytes);
    }
  }

  std::string_view last(std::string_view message, uint64_t field) {
    std::string_view found;
    each(message, field, [&](std::string_view bytes) { found = bytes; });
    return found;
  }

  void read_values(std::string_view bytes, Kind kind) {
    const Tensor& output = node_.output();
    if (kind == Kind::kBytes) {
      if (stores_) output.as<String>()[values] = {bytes.data(), bytes.size()};
      ++values;
      return;
    }
    for (; !bytes.empty() && !is_damaged_; ++values) {
      if (kind == Kind::kIntegers) {
        const uint64_t value = take_varint(bytes);
        if (stores_) output.as<uint64_t>()[values] = value;
      } else {
        const std::string_view value = take(bytes, sizeof(float));
        if (stores_) copy_bytes(output.as<float>() + values, value.data(), value.size());
      }
    }
  }

  void read_step(std::string_view feature) {
    for (const Kind kind : {Kind::kBytes, Kind::kFloats, Kind::kIntegers}) {
      each(feature, static_cast<uint64_t>(kind), [&](std::string_view list) {
        is_other_type_ |= kind != kind_for(node_.output().type);
        if (!is_other_type_) each(list, 1, [&](std::string_view bytes) { read_values(bytes, kind); });
      });
    }
    ++steps;
    if (stores_) store_int(node_.output(1), steps, values);
  }

  const Node& node_;
  bool stores_;
  bool is_damaged_ = false;
  bool is_other_type_ = false;
};

}  // namespace

Status infer_read_feature(const Node& node) {
  THIMBLE_TRY(require_strings(node.input(0), "the examples"));
  THIMBLE_TRY(require_rank(node.input(0), 1, "the examples"));
  THIMBLE_TRY(require_one_string(node.input(1), "the key"));
  THIMBLE_REQUIRE(kind_for(node.output().type) != Kind::kNone, "a feature cannot be {}", node.output().type);
  THIMBLE_TRY(require_indices(node.output(1), "the splits"));
  return require_indices(node.output(2), "the splits");
}

Status evaluate_read_feature(const Node& node, Workspace& /*workspace*/) {
  const Tensor& examples = node.input(0);
  THIMBLE_TRY(node.output(2).allocate({examples.elements() + 1}));
  for (const bool stores : {false, true}) {
    Reader reader(node, stores);
    for (int64_t index = 0; index < examples.elements(); ++index) {
      if (Status status = reader.read(text_at(examples, index)); !status.ok()) {
        Text key;
        key.append(text_at(node.input(1), 0));
        return std::move(status).within("feature \"{}\" of example {}", key, index);
      }
      store_int(node.output(2), index + 1, reader.steps);
    }
    if (stores) break;
    THIMBLE_TRY(node.output(0).allocate({reader.values}));
    THIMBLE_TRY(node.output(1).allocate({reader.steps + 1}));
  }
  store_int(node.output(1), 0, 0);
  store_int(node.output(2), 0, 0);
  return {};
}

}  // namespace thimble
