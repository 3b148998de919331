// Python's containers, in terms of the few operators of containers.cc.
#include "import/torch/script/prelude.h"

namespace thimble::torch::script {
namespace {

constexpr std::string_view kList = R"(
def extend(items, others):
  for index in range(torch.len(others)):
    torch.append(items, others[index])
def add_(items, others):
  torch.extend(items, others)
  return items
def list(items):
  return torch.add_([], items)
def copy(items):
  return torch.list(items)
def add(items, others):
  return torch.add_(torch.list(items), others)
def mul(items, count):
  repeated = []
  for _ in range(count):
    torch.extend(repeated, items)
  return repeated
def clear(items):
  ops.thimble.shorten(items, 0)
def _bound(given, default, count, least):
  bound = default
  if given is not None:
    bound = unchecked_cast(int, given)
    if bound < 0:
      bound = bound + count
    bound = ops.prim.min(ops.prim.max(bound, least), count + least)
  return bound
def slice(items, start=None, end=None, step=1):
  count = torch.len(items)
  if step > 0:
    first = ops.list._bound(start, 0, count, 0)
    last = ops.list._bound(end, count, count, 0)
  else:
    first = ops.list._bound(start, count - 1, count, -1)
    last = ops.list._bound(end, -1, count, -1)
  chosen = []
  for index in range(torch.__range_length(first, last, step)):
    torch.append(chosen, items[first + index * step])
  return chosen
def _replace_from(items, index, others):
  ops.thimble.shorten(items, index)
  torch.extend(items, others)
def reverse(items):
  ops.list._replace_from(items, 0, torch.slice(items, None, None, -1))
def insert(items, index, item):
  place = ops.list._bound(index, 0, torch.len(items), 0)
  ops.list._replace_from(items, place, [item] + torch.slice(items, place))
def pop(items, index=-1):
  item = items[index]
  place = index % torch.len(items)
  ops.list._replace_from(items, place, torch.slice(items, place + 1))
  return item
def Delete(items, index):
  torch.pop(items, index)
def count(items, wanted):
  count = 0
  for index in range(torch.len(items)):
    count = count + int(bool(items[index] == wanted))
  return count
def __contains__(items, wanted):
  return torch.count(items, wanted) > 0
def index(items, wanted):
  count = torch.len(items)
  place = count
  for index in range(count):
    place = ops.prim.min(place, index + count * int(not bool(items[index] == wanted)))
  if place == count:
    ops.prim.RaiseException("the item is not in the list")
  return place
def remove(items, item):
  torch.pop(items, torch.index(items, item))
def eq(items, others):
  is_equal = torch.len(items) == torch.len(others)
  for index in range(ops.prim.min(torch.len(items), torch.len(others))):
    is_equal = torch.__and__(is_equal, bool(items[index] == others[index]))
  return is_equal
def ne(items, others):
  return not items == others
def any(items):
  holds = False
  for index in range(torch.len(items)):
    holds = torch.__or__(holds, bool(items[index]))
  return holds
def all(items):
  holds = True
  for index in range(torch.len(items)):
    holds = torch.__and__(holds, bool(items[index]))
  return holds
def sum(items):
  total = 0
  for index in range(torch.len(items)):
    total = total + items[index]
  return total
def min(items):
  least = items[0]
  for index in range(torch.len(items) - 1):
    least = ops.prim.min(least, items[index + 1])
  return least
def max(items):
  most = items[0]
  for index in range(torch.len(items) - 1):
    most = ops.prim.max(most, items[index + 1])
  return most
def sort(items, reverse=False):
  if torch.len(items) > 1:
    numbers = torch.tensor(items, dtype=ops.prim.dtype(ops.prim.NumToTensor(items[0])))
    ops.list._replace_from(items, 0, torch.tolist(torch.sort(numbers, 0, reverse)[0]))
def sorted(items):
  result = torch.list(items)
  torch.sort(result)
  return result
def dict(pairs):
  made = {}
  for index in range(torch.len(pairs)):
    torch._set_item(made, pairs[index][0], pairs[index][1])
  return made
)";

// Where ATen takes only lists of known length.
constexpr std::string_view kRuntimeList = R"(
def _require_items(tensors):
  if torch.len(tensors) == 0:
    ops.prim.RaiseException("the list of tensors is empty")
def cat(tensors, dim=0):
  ops.runtime_list._require_items(tensors)
  rows = tensors
  if dim != 0:
    rows = []
    for index in range(torch.len(tensors)):
      torch.append(rows, torch.transpose(tensors[index], 0, dim))
  return torch.contiguous(torch.transpose(ops.thimble.concatenated(rows), 0, dim))
def concat(tensors, dim=0):
  return torch.cat(tensors, dim)
def stack(tensors, dim=0):
  ops.runtime_list._require_items(tensors)
  return torch.contiguous(torch.movedim(ops.thimble.stacked(tensors), 0, dim))
def tensor(numbers, dtype=None, device=None, requires_grad=False):
  made = ops.thimble.stacked(numbers)
  if dtype is not None:
    made = torch.to(made, dtype)
  else:
    if torch.is_floating_point(made):
      made = torch.to(made, 6)
  return made
def sum(numbers):
  return torch.item(torch.sum(ops.thimble.stacked(numbers)))
def as_tensor(numbers, dtype=None, device=None):
  return torch.tensor(numbers, dtype)
)";

constexpr std::string_view kDict = R"(
def get(entries, key, default=None):
  value = default
  if torch.__contains__(entries, key):
    value = entries[key]
  return value
def setdefault(entries, key, default):
  torch._set_item(entries, key, torch.get(entries, key, default))
  return entries[key]
def pop(entries, key, default=uninitialized(Any)):
  value = torch.setdefault(entries, key, default)
  torch.Delete(entries, key)
  return value
def update(entries, others):
  keys = torch.keys(others)
  for index in range(torch.len(keys)):
    torch._set_item(entries, keys[index], others[keys[index]])
def dict(entries):
  return torch.dict(torch.items(entries))
def copy(entries):
  return torch.dict(entries)
def clear(entries):
  keys = torch.keys(entries)
  for index in range(torch.len(keys)):
    torch.Delete(entries, keys[index])
)";

constexpr std::string_view kTuple = R"(
def eq(first, second):
  return ops.list.eq(first, second)
def ne(first, second):
  return not first == second
)";

constexpr std::string_view kAten = R"(
def dict():
  return {}
def __range_length(first, last, step):
  if step == 0:
    ops.prim.RaiseException("the step of a range must not be zero")
  return ops.prim.max(-((first - last) // step), 0)
def __derive_index(index, first, step):
  return first + index * step
def divmod(number, divisor):
  return (number // divisor, number % divisor)
def tolist(tensor):
  if torch.dim(tensor) == 0:
    result = torch.item(tensor)
  else:
    result = []
    for index in range(torch.size(tensor, 0)):
      torch.append(result, torch.tolist(torch.select(tensor, 0, index)))
  return result
# For where an open dimension leaves the rank open: each rank is then lowered on its own.
def _squeeze_open(tensor, dim=None):
  rank = torch.dim(tensor)
  for index in range(rank):
    axis = rank - 1 - index
    dims = dim
    if dim is None:
      dims = [axis]
    if isinstance(dim, int):
      dims = [dim]
    if torch.count(dims, axis) + torch.count(dims, axis - rank) > 0:
      if torch.size(tensor, axis) == 1:
        tensor = torch.select(tensor, axis, 0)
  return tensor
def _unwrap_optional(value):
  if value is None:
    ops.prim.RaiseException("the optional value is None")
  return unchecked_cast(Tensor, value)
def _add_relu(first, second, alpha=1):
  return torch.relu(torch.add(first, second, alpha=alpha))
def _add_relu_(first, second, alpha=1):
  return torch.relu_(torch.add_(first, second, alpha=alpha))
def quantized_lstm(input, hx, params, has_biases, layers, dropout, train, bidirectional, batch_first, packed=None,
                   dtype=None, use_dynamic=False):
  if packed is not None:
    ops.thimble.refuse("a packed sequence")
  return ops.quantized._layers(input, hx, params, layers, bidirectional, batch_first)
def quantized_gru(input, hx, params, has_biases, layers, dropout, train, bidirectional, batch_first):
  if isinstance(params, Tensor):
    ops.thimble.refuse("a packed sequence")
  return ops.quantized._layers(input, [hx], params, layers, bidirectional, batch_first)
)";

constexpr std::string_view kPrim = R"(
def min(first, second):
  return torch.minimum(first, second)
def max(first, second):
  return torch.maximum(first, second)
def abs(number):
  return torch.abs(number)
def shape(tensor):
  return torch.size(tensor)
def data(tensor):
  return torch.detach(tensor)
def ModuleContainerIndex(container, index):
  return ops.thimble.submodule(container, index)
)";

}  // namespace

std::string_view prelude(std::string_view qualifier) {
  constexpr std::pair<std::string_view, std::string_view> kSources[] = {{"list", kList}, {"runtime_list", kRuntimeList},
                                                                        {"dict", kDict}, {"tuple", kTuple},
                                                                        {"aten", kAten}, {"prim", kPrim}};
  for (const auto& [name, source] : kSources) {
    if (name == qualifier) return source;
  }
  return packed_prelude(qualifier);
}

}  // namespace thimble::torch::script
