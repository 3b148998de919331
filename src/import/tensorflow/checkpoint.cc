#include "import/tensorflow/checkpoint.h"

#include "graph/quota.h"
#include "import/common/text.h"
#include "import/tensorflow/fields.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/scope.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

constexpr const char* kDamagedIndex = "variables/variables.index is cut short or damaged";

template <class T>
T load(std::string_view bytes, size_t at) {
  T value = 0;
  copy_bytes(&value, bytes.data() + at, sizeof(value));
  return value;
}

// CRC-32C, eight bytes at a time, rotated and offset as LevelDB stores it.
uint32_t masked_checksum(std::string_view bytes) {
  static constexpr auto kTables = [] {
    std::array<std::array<uint32_t, 256>, 8> tables = {};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t state = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) state = (state >> 1) ^ ((state & 1) * 0x82F63B78);
        table[byte] = state;
      }
    }
    return tables;
  }();
  uint32_t state = UINT32_MAX;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t word = load<uint64_t>(bytes, 0) ^ std::exchange(state, 0);
    for (size_t place = 0; place < 8; ++place) state ^= kTables[7 - place][(word >> (8 * place)) & 255];
  }
  for (const char byte : bytes) state = (state >> 8) ^ kTables[0][(state ^ static_cast<uint8_t>(byte)) & 255];
  return std::rotr(~state, 15) + 0xA282EAD8;
}

std::string_view take_bytes(std::string_view& from, uint64_t count, const char* complaint) {
  expect(count <= from.size(), complaint);
  return std::exchange(from, from.substr(static_cast<size_t>(count))).substr(0, static_cast<size_t>(count));
}

// Snappy's format: the size, and then literal runs and copies of earlier output.
std::string decompress(std::string_view packed) {
  const uint64_t size = take_varint(packed);
  Quota::require_room(size);
  const auto take_number = [&](size_t bytes) {
    uint32_t number = 0;
    copy_bytes(&number, take_bytes(packed, bytes, kDamagedIndex).data(), bytes);
    return uint64_t{number};
  };
  std::string plain;
  while (!packed.empty()) {
    const uint64_t tag = take_number(1);
    const uint64_t kind = tag % 4;
    if (kind == 0) {
      plain += take_bytes(packed, 1 + (tag / 4 < 60 ? tag / 4 : take_number(tag / 4 - 59)), kDamagedIndex);
      continue;
    }
    const uint64_t distance = kind == 1 ? tag / 32 * 256 + take_number(1) : take_number(kind == 2 ? 2 : 4);
    expect(distance > 0 && distance <= plain.size() && plain.size() < size, kDamagedIndex);
    for (uint64_t left = kind == 1 ? tag / 4 % 8 + 4 : tag / 4 + 1; left > 0; --left)
      plain += plain[plain.size() - distance];
  }
  expect(plain.size() == size, kDamagedIndex);
  return plain;
}

// The block whose offset and size `handle` starts with. After it come a byte that says if it is packed, and a checksum.
std::string load_block(std::string_view file, std::string_view handle) {
  take_bytes(file, take_varint(handle), kDamagedIndex);
  const std::string_view block = take_bytes(file, take_varint(handle), kDamagedIndex);
  Quota::spend(block.size() / 16);
  expect(file.size() >= 5 && load<uint32_t>(file, 1) == masked_checksum({block.data(), block.size() + 1}),
         kDamagedIndex);
  return file[0] == 0 ? std::string(block) : decompress(block);
}

// Each key shares a prefix with the one before.
std::vector<std::pair<std::string, std::string>> entries_of(std::string_view block) {
  expect(block.size() >= 4, kDamagedIndex);
  const uint64_t tail = 4 * (uint64_t{load<uint32_t>(block, block.size() - 4)} + 1);
  expect(tail <= block.size(), kDamagedIndex);

  constexpr uint64_t kMaxSharedBytes = 4096;
  std::vector<std::pair<std::string, std::string>> entries;
  std::string key;
  for (std::string_view rest = block.substr(0, block.size() - static_cast<size_t>(tail)); !rest.empty();) {
    const uint64_t shared = take_varint(rest);
    const uint64_t own = take_varint(rest);
    const uint64_t value_size = take_varint(rest);
    expect(shared <= std::min<uint64_t>(key.size(), kMaxSharedBytes), kDamagedIndex);
    Quota::spend(Quota::kNodeSteps + (shared + own + value_size) / 16);
    key.resize(static_cast<size_t>(shared));
    key += take_bytes(rest, own, kDamagedIndex);
    entries.emplace_back(key, take_bytes(rest, value_size, kDamagedIndex));
  }
  return entries;
}

// In the order of their keys in the index.
std::vector<Extents> stored_slices(Message entry) {
  std::vector<Extents> slices;
  for (const Message slice : entry.messages(field::entry::kSlice)) {
    Extents& extents = slices.emplace_back();
    for (const Message axis : slice.messages(field::slice::kExtent)) {
      extents.emplace_back(axis.integer(field::slice::kStart),
                           axis.has(field::slice::kLength) ? axis.integer(field::slice::kLength) : -1);
    }
  }
  std::sort(slices.begin(), slices.end());
  return slices;
}

// Their lengths, a checksum of those, and all their bytes.
Constant stored_strings(std::string_view bytes, int64_t count) {
  constexpr const char* kComplaint = "its strings are cut short";
  std::vector<uint64_t> sizes;
  while (std::ssize(sizes) < count) sizes.push_back(take_varint(bytes));
  take_bytes(bytes, 4, kComplaint);
  std::vector<std::string> strings;
  for (const uint64_t size : sizes) strings.emplace_back(take_bytes(bytes, size, kComplaint));
  return Constant::own(std::move(strings));
}

Values lower_restore(Lowering& node) {
  Checkpoint* checkpoint = node.scope().checkpoint;
  const auto names = lower::known_texts(node.b, node.input(1));
  const auto slices = lower::known_texts(node.b, node.input(2));
  if (checkpoint == nullptr || !names || !slices) node.refuse("a checkpoint other than the SavedModel's own");
  expect(names->size() == slices->size(), "it has {} names but {} slices", names->size(), slices->size());
  Values tensors;
  for (size_t index = 0; index < names->size(); ++index) {
    tensors.push_back(checkpoint->read(node.b, (*names)[index], parse_extents((*slices)[index])));
  }
  return tensors;
}

constexpr Mapping kMappings[] = {{"RestoreV2", lower_restore}};

}  // namespace

Mappings checkpoint_mappings() { return kMappings; }

Checkpoint::Checkpoint(std::string folder) : folder_(std::move(folder)) {
  const MappedFile index(folder_ + "variables/variables.index", "variables/variables.index");
  constexpr size_t kFooterSize = 48;
  constexpr uint64_t kMagic = 0xDB4775248B80FB57;
  const std::string_view file = index.bytes;
  expect(file.size() >= kFooterSize && load<uint64_t>(file, file.size() - 8) == kMagic, kDamagedIndex);
  // The footer has the handle of a block that is not needed, and then that of the block that lists all others.
  std::string_view footer = file.substr(file.size() - kFooterSize);
  take_varint(footer);
  take_varint(footer);
  for (const auto& block : entries_of(load_block(file, footer))) {
    for (const auto& [key, value] : entries_of(load_block(file, block.second))) {
      expect(entries_.emplace(key, value).second, kDamagedIndex);
    }
  }
  const Message header(entries_[""]);
  shard_count_ = header.integer(field::bundle::kShards);
  if (header.integer(field::bundle::kEndianness) != 0) throw Error(unsupported("the variables are big-endian"));
}

const MappedFile& Checkpoint::shard(int64_t index) {
  const auto five_digits = [](int64_t number) {
    const std::string digits = std::to_string(number);
    return std::string(5 - std::min<size_t>(digits.size(), 5), '0') + digits;
  };
  const std::string name = "variables/variables.data-" + five_digits(index) + "-of-" + five_digits(shard_count_);
  return shards_.try_emplace(index, folder_ + name, name).first->second;
}

Value Checkpoint::read_entry(Builder& b, Message entry) {
  const auto code = static_cast<TypeCode>(entry.integer(field::entry::kType));
  if (code == kVariantType || code == kResourceType || code == kComplex128Type) return Value::kAbsent;
  const DType type = to_dtype(code);
  const Dims dims = read_shape(entry.message(field::entry::kShape)).value_or(Dims{kUnknownDim});
  expect(Shape(dims).is_valid(), "its shape {} is negative or too large", Shape(dims));
  const MappedFile& file = shard(entry.integer(field::entry::kShard));
  constexpr const char* kComplaint = "the file of data in variables/ is cut short";
  std::string_view rest = file.bytes;
  take_bytes(rest, entry.integer(field::entry::kOffset), kComplaint);
  const std::string_view bytes = take_bytes(rest, entry.integer(field::entry::kSize), kComplaint);
  if (type == DType::kString) return b.constant(type, dims, stored_strings(bytes, Shape(dims).elements()));
  std::string checksum = entry.fixed(field::entry::kChecksum);
  checksum.resize(4);
  expect(load<uint32_t>(checksum, 0) == masked_checksum(bytes), "the file of data in variables/ is damaged");
  return b.constant(type, dims, {std::as_bytes(std::span(bytes)), file.owner});
}

Value Checkpoint::read_slices(Builder& b, const std::string& name, Message whole, const Extents& wanted) {
  // A slice's key is the name and then its extents, in a code that keeps their order.
  const std::string prefix = std::string(1, '\0') + name + std::string("\0\1", 2);
  auto entry = entries_.lower_bound(prefix);
  std::vector<std::pair<Extents, Message>> stored;
  for (const Extents& extents : stored_slices(whole)) {
    expect(entry != entries_.end() && entry->first.starts_with(prefix), kDamagedIndex);
    stored.emplace_back(extents, Message((entry++)->second));
    if (extents == wanted) return read_entry(b, stored.back().second);
  }
  std::vector<Slice> slices;
  for (const auto& [extents, part] : stored) {
    slices.push_back({extents, read_entry(b, part)});
    if (slices.back().value == Value::kAbsent) return Value::kAbsent;
  }
  return cut_slice(b, join_slices(b, slices, read_shape(whole.message(field::entry::kShape)).value_or(Dims())), wanted);
}

Value Checkpoint::read(Builder& b, const std::string& name, const Extents& wanted) try {
  const auto found = entries_.find(name);
  expect(found != entries_.end(), "it is not in the checkpoint");
  const Message entry(found->second);
  if (entry.has(field::entry::kSlice)) return read_slices(b, name, entry, wanted);
  const Value whole = read_entry(b, entry);
  return whole != Value::kAbsent ? cut_slice(b, whole, wanted) : whole;
} catch (const Error& error) {
  throw Error(error.status().within("variable \"{}\"", name));
}

}  // namespace thimble::tf
