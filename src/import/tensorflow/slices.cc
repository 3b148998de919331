#include "import/tensorflow/slices.h"

#include "import/common/words.h"

namespace thimble::tf {
namespace {

bool lies_within(const Extents& extents, const Dims& own, const Dims& whole) {
  bool fits = !whole.empty() && extents.size() == whole.size() && own.size() == whole.size();
  for (size_t axis = 0; fits && axis < whole.size(); ++axis) {
    fits = extents[axis].first >= 0 && extents[axis].first <= whole[axis] - own[axis];
  }
  return fits;
}

void copy_rows(const ValueInfo& part, const Extents& extents, const Dims& dims, std::byte* whole) {
  const Dims& own = *part.dims;
  const size_t size = element_size(part.encoding.type);
  for (int64_t first = 0; first < Shape(own).elements(); first += own.back()) {
    int64_t place = 0;
    int64_t rest = first;
    int64_t stride = 1;
    for (size_t axis = own.size(); axis-- > 0; rest /= own[axis], stride *= dims[axis]) {
      place += (extents[axis].first + rest % own[axis]) * stride;
    }
    copy_bytes(whole + place * size, part.constant->bytes.data() + first * size,
               static_cast<size_t>(own.back()) * size);
  }
}

}  // namespace

Extents parse_extents(std::string_view text) {
  Extents extents;
  for (const std::string_view axis : split_text(text.substr(text.rfind(' ') + 1), ':')) {
    const std::vector<std::string_view> numbers = split_text(axis, ',');
    if (numbers.size() != 2) {
      extents.emplace_back(0, -1);
    } else {
      extents.emplace_back(parse_integer(numbers[0]).value_or(0), parse_integer(numbers[1]).value_or(0));
    }
  }
  return extents;
}

Value cut_slice(Builder& b, Value whole, const Extents& extents) {
  for (int axis = 0; axis < std::ssize(extents); ++axis) {
    const auto [start, length] = extents[axis];
    expect(start >= 0 && start <= kMaxElements && length <= kMaxElements, "its slice is out of range");
    if (length >= 0) whole = b.slice(whole, axis, start, start + length);
  }
  return whole;
}

Value join_slices(Builder& b, const std::vector<Slice>& slices, const Dims& dims) {
  constexpr const char* kComplaint = "its slices do not make up its shape";
  const DType type = b.type(slices[0].value);
  if (type == DType::kString) throw Error(unsupported("its strings are partitioned otherwise in the checkpoint"));
  expect(Shape(dims).is_valid(), kComplaint);
  uint64_t total = 0;
  for (const auto& [extents, value] : slices) {
    expect(b.type(value) == type && lies_within(extents, *b.info(value).dims, dims), kComplaint);
    total += b.info(value).constant->bytes.size();
  }
  expect(total == static_cast<uint64_t>(Shape(dims).elements()) * element_size(type) && total <= SIZE_MAX / 2,
         kComplaint);
  std::vector<std::byte> whole(static_cast<size_t>(total));
  for (const auto& [extents, value] : slices) copy_rows(b.info(value), extents, dims, whole.data());
  return b.constant(type, dims, Constant::own(std::move(whole)));
}

}  // namespace thimble::tf
