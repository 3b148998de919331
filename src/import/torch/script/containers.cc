// The operators on lists, tuples and dicts that the prelude defines the others by.
#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/torch/script/builtins.h"
#include "import/torch/script/runtime_lists.h"

namespace thimble::torch::script {
namespace {

using lower::Expr;

Datum length(Flow& /*flow*/, const Data& arguments) {
  const RuntimeList* list = runtime_list(arguments[0]);
  return list != nullptr ? list->length : Datum::integer(std::ssize(arguments[0].items()));
}

// Argument 1 as an index into argument 0, counted from the start.
Datum checked_index(Flow& flow, const Data& arguments) {
  constexpr const char* kMessage = "a list's index is out of range";
  const Datum count = length(flow, arguments);
  expect(arguments[1].kind() == Datum::Kind::kInt, "an index must be an int, not {}", arguments[1].kind_name());
  if (count.is_known() && arguments[1].is_known()) {
    const int64_t index = arguments[1].as_int();
    flow.require(Datum::boolean(index >= -count.as_int() && index < count.as_int()), kMessage);
    return Datum::integer(index < 0 ? index + count.as_int() : index);
  }
  if (count.is_known()) flow.require(Datum::boolean(count.as_int() > 0), kMessage);
  const Expr given(flow.builder(), arguments[1].value(flow.scope()));
  const Value limit = count.value(flow.scope());
  const Expr index = (given + limit).where(given < 0, given);
  flow.require(Datum::number(flow.scope(), (index >= 0) & (index < limit)), kMessage);
  return Datum::number(flow.scope(), index);
}

Datum get_item(Flow& flow, const Data& arguments) {
  Scope& scope = flow.scope();
  const Datum index = checked_index(flow, arguments);
  if (const RuntimeList* list = runtime_list(arguments[0])) return item_at(scope, flow.aliases(), *list, index);
  const Data& items = arguments[0].items();
  const auto item = [&](int64_t place) { return items[static_cast<size_t>(place)]; };
  if (index.is_known()) return item(index.as_int());

  flow.budget().spend(items.size());
  const auto is_like_first = [&](const Datum& one) { return one.is_number() && one.kind() == items[0].kind(); };
  if (!std::ranges::all_of(items, is_like_first)) return flow.select(index, 0, std::ssize(items), item);
  Values numbers;
  for (const Datum& number : items) numbers.push_back(number.value(scope));
  return Datum::number(scope, flow.builder().gather(lower::pack(flow.builder(), numbers, 0), index.value(scope)));
}

// Turns the list into a RuntimeList, if it is not one.
RuntimeList as_runtime_list(Flow& flow, const Datum& list) {
  if (const RuntimeList* already = runtime_list(list)) return *already;
  const Form described = flow.describe(list);
  Form item;
  for (const Form& part : described.parts) item = join_items(item, part);
  return to_runtime_list(flow.scope(), flow.aliases(), described.parts, item);
}

// The index is at most the length.
Datum store(Flow& flow, const Datum& list, const Datum& index, const Datum& item) {
  flow.note_write(list);
  Data& items = list.items();
  if (runtime_list(list) != nullptr || !index.is_known()) {
    items = {wrap(with_item(flow.scope(), flow.aliases(), as_runtime_list(flow, list), index, flow.describe(item)))};
  } else if (index.as_int() == std::ssize(items)) {
    items.push_back(item);
  } else {
    items[static_cast<size_t>(index.as_int())] = item;
  }
  return list;
}

Datum shorten(Flow& flow, const Data& arguments) {
  const Datum& list = arguments[0];
  const Datum& count = arguments[1];
  expect(list.kind() == Datum::Kind::kList, "a list is needed, not {}", list.kind_name());
  flow.note_write(list);
  if (runtime_list(list) != nullptr || !count.is_known()) {
    list.items() = {wrap(with_length(flow.scope(), as_runtime_list(flow, list), count))};
  } else {
    list.items().resize(static_cast<size_t>(std::clamp<int64_t>(count.as_int(), 0, std::ssize(list.items()))));
  }
  return {};
}

template <Value (*kJoin)(Scope&, const RuntimeList&, size_t)>
Datum joined(Flow& flow, const Data& arguments) {
  const RuntimeList list = as_runtime_list(flow, arguments[0]);
  if (list.item.kind == Form::Kind::kUnknown) return wrap(Unknown());
  if (!list.item.parts.empty()) throw Error(unsupported("the items of a list of unknown length are not tensors"));
  return Tensor(flow.scope(), kJoin(flow.scope(), list, 0));
}

Dict::iterator find_key(Flow& flow, const Data& arguments) {
  if (!arguments[1].is_known() || held<Message>(arguments[1]) != nullptr) {
    throw Error(unsupported("a dict's key must be known before the model runs"));
  }
  Dict& entries = arguments[0].entries();
  flow.budget().spend(entries.size() / 8);
  return std::ranges::find(entries, arguments[1], &Dict::value_type::first);
}

Dict::iterator existing_key(Flow& flow, const Data& arguments) {
  const auto entry = find_key(flow, arguments);
  const bool is_text = arguments[1].kind() == Datum::Kind::kString;
  expect(entry != arguments[0].entries().end(), "the dict has no key {}",
         is_text ? arguments[1].as_string() : "like it");
  return entry;
}

Datum set_entry(Flow& flow, const Data& arguments) {
  const auto entry = find_key(flow, arguments);
  flow.note_write(arguments[0]);
  if (entry == arguments[0].entries().end()) {
    arguments[0].entries().emplace_back(arguments[1], arguments[2]);
  } else {
    entry->second = arguments[2];
  }
  return {};
}

Datum delete_entry(Flow& flow, const Data& arguments) {
  const auto entry = existing_key(flow, arguments);
  flow.note_write(arguments[0]);
  arguments[0].entries().erase(entry);
  return {};
}

template <class Make>
Datum listed(Flow& flow, const Datum& dict, Make make) {
  flow.budget().spend(dict.entries().size());
  Data items;
  for (const auto& [key, value] : dict.entries()) items.push_back(make(key, value));
  return Datum::list(std::move(items));
}

// Of a ModuleDict or a ModuleList, by a key that the compiler could not resolve.
Datum submodule(Flow& flow, const Data& arguments) {
  const Instance* container = held<Instance>(arguments[0]);
  expect(container != nullptr, "a module is needed, not {}", arguments[0].kind_name());
  const Attributes& members = container->attributes;
  if (arguments[1].kind() == Datum::Kind::kString) {
    expect(members.contains(arguments[1].as_string()), "there is no submodule {}", arguments[1].as_string());
    return members.at(arguments[1].as_string());
  }
  Data modules;
  while (members.contains(std::to_string(modules.size())))
    modules.push_back(members.at(std::to_string(modules.size())));
  return get_item(flow, {Datum::list(std::move(modules)), arguments[1]});
}

constexpr Builtin kBuiltins[] = {
    {"list.len", 1, length},
    {"tuple.len", 1, length},
    {"list.__getitem__", 2, get_item},
    {"tuple.__getitem__", 2, get_item},
    {"list.append", 2, [](Flow& flow, const Data& a) { return store(flow, a[0], length(flow, a), a[1]); }, 1},
    {"list._set_item", 3, [](Flow& flow, const Data& a) { return store(flow, a[0], checked_index(flow, a), a[2]); }, 2},
    {"thimble.shorten", 2, shorten},
    {"thimble.stacked", 1, joined<stacked>},
    {"thimble.concatenated", 1, joined<concatenated>},
    {"thimble.submodule", 2, submodule},
    {"dict.len", 1, [](Flow&, const Data& a) { return Datum::integer(std::ssize(a[0].entries())); }},
    {"dict.__getitem__", 2, [](Flow& flow, const Data& a) { return existing_key(flow, a)->second; }},
    {"dict._set_item", 3, set_entry, 2},
    {"dict.Delete", 2, delete_entry},
    {"dict.__contains__", 2,
     [](Flow& flow, const Data& a) { return Datum::boolean(find_key(flow, a) != a[0].entries().end()); }},
    {"dict.keys", 1,
     [](Flow& flow, const Data& a) { return listed(flow, a[0], [](auto& key, auto&) { return key; }); }},
    {"dict.values", 1,
     [](Flow& flow, const Data& a) { return listed(flow, a[0], [](auto&, auto& value) { return value; }); }},
    {"dict.items", 1,
     [](Flow& flow, const Data& a) {
       return listed(flow, a[0], [](auto& key, auto& value) { return Datum::tuple({key, value}); });
     }},
};

}  // namespace

std::span<const Builtin> container_builtins() { return kBuiltins; }

}  // namespace thimble::torch::script
