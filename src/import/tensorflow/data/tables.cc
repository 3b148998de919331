// Lookup tables.
#include <cstdlib>

#include "import/common/lookup.h"
#include "import/common/shapes.h"
#include "import/common/text.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/scope.h"
#include "import/tensorflow/source.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

// Stand for a column's number in a text file.
constexpr int64_t kLineNumber = -1;
constexpr int64_t kWholeLine = -2;

Resource& table_of(const Lowering& node) { return node.scope().of(node, Resource::Kind::kTable); }

lower::Table contents(const Lowering& node) {
  return {node.scope().read(node.b, table_of(node), 0), node.scope().read(node.b, table_of(node), 1)};
}

Values store(const Lowering& node, const lower::Table& table) {
  node.scope().write(node.b, table_of(node), table.keys, 0);
  node.scope().write(node.b, table_of(node), table.values, 1);
  return {};
}

Values define(Lowering& node) {
  Resource& table = node.scope().define(node, Resource::Kind::kTable);
  table.is_set_once = node.op().find("Mutable") == std::string_view::npos;
  if (node.input_count() > 0 && node.b.has_rank(node.input(0)) && node.b.rank(node.input(0)) > 0) {
    node.refuse("keys that are vectors");
  }
  for (const size_t index : {0, 1}) {
    Resource::Part& part = table.parts[index];
    Dims dims = index == 0 ? Dims() : node.shape("value_shape").value_or(Dims());
    dims.insert(dims.begin(), 0);
    part.type = node.type(index == 0 ? "key_dtype" : "value_dtype");
    if (!table.is_set_once && !part.first) part.first = node.b.info(node.b.constant(part.type, dims, {}));
    dims[0] = kUnknownDim;
    part.dims = dims;
  }
  // A dense table's checkpoint has these keys in its unused places.
  table.unused_keys.clear();
  for (const Value key : node.inputs()) {
    if (node.b.is_constant(key)) table.unused_keys.push_back(node.b.info(key));
  }
  return {Scope::handle(node.b, table)};
}

// Inputs 1 and 2, with the axes of the keys as one.
lower::Table given_entries(const Lowering& node) {
  Builder& b = node.b;
  const Value keys = b.reshape(node.input(1), Dims{-1});
  const Dims& dims = table_of(node).parts[1].dims.value_or(Dims(1));
  return {keys, b.reshape(node.input(2), b.concat({b.dim(keys, 0), b.ints({dims.begin() + 1, dims.end()})}, 0))};
}

lower::Table without(Builder& b, const lower::Table& table, Value keys) {
  const Value flat = b.reshape(keys, Dims{-1});
  const Value stays =
      b.unary(UnaryFn::kNot, lower::is_among(b, b.gather(flat, lower::sorting_order(b, flat)), table.keys));
  const Value kept = b.reshape(b.emit(Op::kNonZero, {}, {stays}, DType::kInt32), Dims{-1});
  return {b.gather(table.keys, kept), b.gather(table.values, kept)};
}

Values replace(Lowering& node) {
  const lower::Table given = given_entries(node);
  lower::Table table = lower::make_table(node.b, given.keys, given.values);
  for (const ValueInfo& key : table_of(node).unused_keys) table = without(node.b, table, add_constant(node.b, key));
  return store(node, table);
}

Values insert(Lowering& node) {
  Builder& b = node.b;
  const lower::Table before = contents(node);
  const lower::Table given = given_entries(node);
  return store(
      node, lower::make_table(b, b.concat({before.keys, given.keys}, 0), b.concat({before.values, given.values}, 0)));
}

Values remove(Lowering& node) { return store(node, without(node.b, contents(node), node.input(1))); }
Values find(Lowering& node) { return {lower::look_up(node.b, contents(node), node.input(1), node.input(2))}; }
Values size(Lowering& node) { return {lower::element_count(node.b, contents(node).keys, DType::kInt64)}; }

Values export_entries(Lowering& node) {
  const lower::Table table = contents(node);
  return {table.keys, table.values};
}

// Only the file's own name is used, so a model cannot have anything read that is not beside it.
MappedFile open_asset(const Lowering& node) {
  const auto paths = lower::known_texts(node.b, node.input(1));
  if (!paths || paths->size() != 1) node.refuse("a file that is chosen at run time");
  const std::string name = paths->front().substr(paths->front().find_last_of("/\\:") + 1);
  if (node.scope().asset_folder.empty()) node.refuse("a model that is not in a folder");
  return {node.scope().asset_folder + name, "the table's file " + name};
}

Value read_column(const Lowering& node, const std::vector<std::string_view>& lines, int64_t column, DType type) {
  const std::string delimiter = node.text("delimiter", "\t");
  const int64_t offset = node.integer("offset", 0);
  expect(delimiter.size() == 1, "the delimiter must be one character");
  std::vector<std::string> texts;
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> fields = column >= 0 ? split_text(line, delimiter[0]) : std::vector{line};
    expect(column < std::ssize(fields), "line {} of the table's file has no column {}", texts.size() + 1, column);
    texts.emplace_back(column == kLineNumber ? std::to_string(texts.size())
                                             : fields[column == kWholeLine ? 0 : std::max<int64_t>(column, 0)]);
  }
  if (type == DType::kString) return lower::text_vector(node.b, std::move(texts));
  Dims integers;
  std::vector<double> reals;
  for (const std::string& text : texts) {
    char* end = nullptr;
    if (is_float(type)) {
      reals.push_back(std::strtod(text.c_str(), &end));
    } else {
      integers.push_back(static_cast<int64_t>(static_cast<uint64_t>(std::strtoll(text.c_str(), &end, 10)) + offset));
    }
    expect(end != text.c_str(), "\"{}\" in the table's file is not a number", text);
  }
  if (!is_float(type)) return node.b.ints(integers, type);
  return node.b.cast(node.b.constant(DType::kFloat64, {std::ssize(texts)}, Constant::own(std::move(reals))), type);
}

Values read_text_file(Lowering& node) {
  const MappedFile file = open_asset(node);
  std::vector<std::string_view> lines = split_text(file.bytes, '\n');
  if (file.bytes.ends_with('\n')) lines.pop_back();
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  const int64_t wanted = node.integer("vocab_size", -1);
  expect(wanted <= std::ssize(lines), "the table's file has {} lines instead of {}", lines.size(), wanted);
  if (wanted >= 0) lines.resize(static_cast<size_t>(wanted));
  const Resource& table = table_of(node);
  const Value keys = read_column(node, lines, node.integer("key_index"), table.parts[0].type);
  return store(node, lower::make_table(node.b, keys,
                                       read_column(node, lines, node.integer("value_index"), table.parts[1].type)));
}

constexpr Mapping kMappings[] = {
    {"HashTable", define},
    {"HashTableV2", define},
    {"InitializeTable", replace},
    {"InitializeTableFromTextFile", read_text_file},
    {"InitializeTableFromTextFileV2", read_text_file},
    {"InitializeTableV2", replace},
    {"LookupTableExport", export_entries, "keys values"},
    {"LookupTableExportV2", export_entries, "keys values"},
    {"LookupTableFind", find},
    {"LookupTableFindV2", find},
    {"LookupTableImport", replace},
    {"LookupTableImportV2", replace},
    {"LookupTableInsert", insert},
    {"LookupTableInsertV2", insert},
    {"LookupTableRemoveV2", remove},
    {"LookupTableSize", size},
    {"LookupTableSizeV2", size},
    {"MutableDenseHashTable", define},
    {"MutableDenseHashTableV2", define},
    {"MutableHashTable", define},
    {"MutableHashTableOfTensors", define},
    {"MutableHashTableOfTensorsV2", define},
    {"MutableHashTableV2", define},
};

}  // namespace

Mappings table_mappings() { return kMappings; }

}  // namespace thimble::tf
