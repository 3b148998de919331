// An item is 32-bit words for its type, rank and dimensions, and then its elements. A string element has its size
// first.
#include "ops/list.h"

#include "ops/checks.h"

namespace thimble {
namespace {

constexpr const char* kNotAnItem = "the list does not hold {} tensors";

bool take(String& from, void* to, uint64_t bytes) {
  if (bytes > from.size) return false;
  if (to != nullptr) copy_bytes(to, from.data, static_cast<size_t>(bytes));
  from = {from.data + bytes, from.size - static_cast<size_t>(bytes)};
  return true;
}

// Leaves `item` at its elements.
Status open_item(String& item, DType type, Shape& shape) {
  uint32_t head[2] = {};
  bool is_sound = take(item, head, sizeof(head)) && head[0] == static_cast<uint32_t>(type) && head[1] <= kMaxRank;
  shape = {};
  for (uint32_t axis = 0, dim = 0; is_sound && axis < head[1]; ++axis) {
    is_sound = take(item, &dim, sizeof(dim));
    shape.push_back(dim);
  }
  THIMBLE_REQUIRE(is_sound && shape.is_valid(), kNotAnItem, type);
  return {};
}

Status unpack(String elements, const Tensor& to, int64_t first, int64_t count) {
  const size_t size = element_size(to.type);
  bool is_sound =
      to.type == DType::kString || take(elements, to.as<char>() + first * size, static_cast<uint64_t>(count) * size);
  for (int64_t index = first; is_sound && to.type == DType::kString && index < first + count; ++index) {
    uint32_t length = 0;
    is_sound = take(elements, &length, sizeof(length));
    to.as<String>()[index] = {elements.data, length};
    is_sound = is_sound && take(elements, nullptr, length);
  }
  THIMBLE_REQUIRE(is_sound, kNotAnItem, to.type);
  return {};
}

Status pack(const Tensor& from, int64_t first, const Shape& shape, Pool& pool, String& item) {
  const bool is_text = from.type == DType::kString;
  const auto count = static_cast<size_t>(shape.elements());
  const std::span<const String> strings(is_text ? from.as<String>() + first : nullptr, is_text ? count : 0);
  uint64_t bytes = 4 * uint64_t(2 + shape.rank()) + uint64_t{count} * (is_text ? 4 : element_size(from.type));
  for (const String& string : strings) bytes += string.size;
  char* next = nullptr;
  THIMBLE_TRY(pool.make(next, bytes));
  item = {next, static_cast<size_t>(bytes)};
  const auto put = [&](const void* data, size_t size) { copy_bytes(std::exchange(next, next + size), data, size); };
  const auto put_word = [&](uint32_t word) { put(&word, sizeof(word)); };
  put_word(static_cast<uint32_t>(from.type));
  put_word(shape.rank());
  for (const int64_t dim : shape) put_word(static_cast<uint32_t>(dim));
  if (!is_text) put(from.as<char>() + first * element_size(from.type), count * element_size(from.type));
  for (const String& string : strings) {
    put_word(static_cast<uint32_t>(string.size));
    put(string.data, string.size);
  }
  return {};
}

Status check_list(const Node& node, const Tensor* indices) {
  const Tensor& list = node.input(0);
  THIMBLE_TRY(require_known(node.attrs<ListAttrs>().part));
  THIMBLE_REQUIRE(list.type == DType::kString && list.rank() == 1 && list.shape[0] > 0, "{} {} is not a list",
                  list.type, list.shape);
  if (indices == nullptr) return {};
  THIMBLE_REQUIRE(indices->rank() <= 1, "the indices must be a scalar or a vector, not {}", indices->shape);
  return require_indices(*indices, "the indices");
}

// Where in the vector the item for slice `slice` is.
Status find_item(ListPart part, const Tensor* indices, int64_t slice, int64_t length, int64_t& place) {
  place = 0;
  if (part == ListPart::kShape) return {};
  const int64_t index = indices != nullptr ? load_int(*indices, slice) : slice;
  THIMBLE_REQUIRE(index >= 0 && index < length, "index {} is out of range for a list of {}", index, length);
  place = index + 1;
  return {};
}

// The list, with unset items up to `size`. The Frame may have moved its elements to the output's storage already.
Status extend(const Tensor& list, int64_t size, Tensor& output) {
  const uint64_t bytes = static_cast<uint64_t>(size) * sizeof(String);
  Buffer outgrown(output.storage.allowance());
  if (bytes > output.storage.capacity()) {
    outgrown = std::move(output.storage);
    THIMBLE_TRY(output.storage.reserve(std::max(bytes, 2 * uint64_t{outgrown.capacity()})));
  }
  THIMBLE_TRY(output.allocate({size}));
  if (output.data != list.data) copy_bytes(output.data, list.data, static_cast<size_t>(list.bytes()));
  std::fill(output.as<String>() + list.shape[0], output.as<String>() + size, String{});
  return {};
}

// The shape of an unset item, from what is declared or else from another item.
Status assumed_shape(const Node& node, Shape& shape) {
  const std::span<const String> list(node.input(0).as<String>(), static_cast<size_t>(node.input(0).elements()));
  const Tensor* given = node.optional_input(2);
  bool has_rank = given != nullptr && given->rank() == 1;
  if (has_rank) THIMBLE_TRY(read_ints(*given, "the shape", shape));
  String own = list[0];
  Shape vector;
  if (own.size != 0) THIMBLE_TRY(open_item(own, DType::kInt32, vector));
  for (int axis = 0; vector.rank() == 1 && axis < std::min<int64_t>(vector[0], kMaxRank); ++axis) {
    int32_t dim = -1;
    take(own, &dim, sizeof(dim));
    if (axis == shape.rank()) shape.push_back(dim);
    shape[axis] = std::max<int64_t>(shape[axis], dim);
  }
  has_rank |= vector.rank() == 1;
  if (node.attrs<ListAttrs>().part == ListPart::kRuns && list.size() == 1) shape[0] = 0;
  if (has_rank && shape.is_valid()) return {};
  for (String item : list.subspan(1)) {
    if (item.size != 0) return open_item(item, node.output().type, shape);
  }
  return invalid_argument("the list has no item to read, and the shape of its items is not known");
}

}  // namespace

Status infer_list_write(const Node& node) {
  const Tensor* indices = node.optional_input(2);
  const ListPart part = node.attrs<ListAttrs>().part;
  const Shape& values = node.input(1).shape;
  THIMBLE_TRY(check_list(node, indices));
  THIMBLE_TRY(require_same_encoding(node.input(0), node.output()));
  if (part == ListPart::kShape || (part == ListPart::kSlices && indices != nullptr && indices->rank() == 0)) return {};
  const bool fits = part == ListPart::kRuns ? indices != nullptr : indices == nullptr || indices->shape[0] == values[0];
  THIMBLE_REQUIRE(values.rank() > 0 && fits, "values of shape {} do not fit the indices", values);
  return {};
}

Status evaluate_list_write(const Node& node, Workspace& workspace) {
  const auto [part, grows] = node.attrs<ListAttrs>();
  const Tensor& list = node.input(0);
  const Tensor& values = node.input(1);
  const Tensor* lengths = part == ListPart::kRuns ? node.optional_input(2) : nullptr;
  const Tensor* indices = part == ListPart::kSlices ? node.optional_input(2) : nullptr;
  const bool is_sliced = part == ListPart::kSlices && (indices == nullptr || indices->rank() == 1);
  const int64_t count = lengths != nullptr ? lengths->elements() : is_sliced ? values.shape[0] : 1;
  const int64_t limit = grows != 0 ? kMaxElements - 1 : list.shape[0] - 1;

  int64_t size = list.shape[0];
  for (int64_t slice = 0, place = 0; slice < count; ++slice) {
    THIMBLE_TRY(find_item(part, indices, slice, limit, place));
    size = std::max(size, place + 1);
  }
  THIMBLE_TRY(extend(list, size, node.output()));
  String* items = node.output().as<String>();

  Shape shape;
  append_dims(shape, values.shape, is_sliced ? 1 : 0, values.rank());
  int64_t rows_left = values.shape[0];
  for (int64_t slice = 0, first = 0, place = 0; slice < count; ++slice, first += shape.elements()) {
    if (lengths != nullptr) {
      shape[0] = load_int(*lengths, slice);
      THIMBLE_REQUIRE(shape[0] >= 0 && shape[0] <= rows_left, "the lengths do not fit shape {}", values.shape);
      rows_left -= shape[0];
    }
    THIMBLE_TRY(find_item(part, indices, slice, limit, place));
    THIMBLE_TRY(pack(values, first, shape, workspace.strings, items[place]));
  }
  return {};
}

Status infer_list_read(const Node& node) {
  THIMBLE_TRY(require_indices(node.output(1), "the lengths"));
  return check_list(node, node.optional_input(1));
}

Status evaluate_list_read(const Node& node, Workspace& workspace) {
  struct Item {
    String elements;
    int64_t count;
  };
  const ListPart part = node.attrs<ListAttrs>().part;
  const Tensor* indices = node.optional_input(1);
  const int64_t length = node.input(0).shape[0] - 1;
  const bool is_one = part == ListPart::kShape || (indices != nullptr && indices->rank() == 0);
  const int64_t count = is_one ? 1 : indices != nullptr ? indices->elements() : length;
  const int joined_axes = part == ListPart::kRuns ? 1 : 0;
  Tensor& output = node.output();
  Item* items = nullptr;
  THIMBLE_TRY(workspace.scratch.make(items, count));
  THIMBLE_TRY(node.output(1).allocate({count}));

  Shape assumed;
  Shape shape;
  bool has_assumed = false;
  int64_t rows = 0;
  for (int64_t slice = 0, place = 0; slice < count; ++slice) {
    THIMBLE_TRY(find_item(part, indices, slice, length, place));
    String elements = node.input(0).as<String>()[place];
    if (elements.size == 0 && !std::exchange(has_assumed, true)) THIMBLE_TRY(assumed_shape(node, assumed));
    Shape own = assumed;
    if (elements.size != 0) THIMBLE_TRY(open_item(elements, output.type, own));
    items[slice] = {elements.data != node.input(0).as<String>()[place].data ? elements : String{}, own.elements()};
    if (slice == 0) shape = own;
    THIMBLE_REQUIRE(own.rank() >= joined_axes &&
                        std::equal(own.begin() + joined_axes, own.end(), shape.begin() + joined_axes, shape.end()),
                    "items of shapes {} and {} cannot be joined", shape, own);
    store_int(node.output(1), slice, own[0]);
    rows += joined_axes != 0 ? own[0] : 1;
  }
  if (count == 0) THIMBLE_TRY(assumed_shape(node, shape));

  Shape whole;
  if (!is_one || joined_axes != 0) whole.push_back(rows);
  append_dims(whole, shape, joined_axes, shape.rank());
  THIMBLE_TRY(output.allocate(whole));
  std::fill_n(output.as<char>(), output.bytes(), 0);
  for (int64_t slice = 0, first = 0; slice < count; first += items[slice++].count) {
    if (items[slice].elements.data != nullptr)
      THIMBLE_TRY(unpack(items[slice].elements, output, first, items[slice].count));
  }
  return {};
}

}  // namespace thimble
