// Plans the operators that move blocks of elements.
#include "backends/opencl/movement.h"

#include "opencl_texts.h"
#include "ops/strided_copy.h"

namespace thimble::opencl {
namespace {

constexpr Source kCopy = {"copy", {text::copy}};

// Each view's data is an Operand.
void launch_copy(Recorder& recorder, const StridedView& to, const StridedView& from, const Shape& shape,
                 size_t element_bytes) {
  if (shape.elements() == 0) return;
  const Unit unit = unit_of(recorder, element_bytes);
  Rows rows = rows_through(shape, {to.strides, from.strides}, unit.parts);
  rows.walk.starts[0] = static_cast<int>(to.offset * unit.parts);
  rows.walk.starts[1] = static_cast<int>(from.offset * unit.parts);
  // Without their formats, so that halves need no program of their own.
  const auto bits = [](const StridedView& view) { return Operand{static_cast<const Operand*>(view.data)->value}; };
  recorder.launch({kCopy, unit.lanes, {ceil_div(rows.length, unit.lanes), rows.walk.places, 1}, unit.defines},
                  {bits(to), bits(from)}, rows);
}

using Mover = Status (*)(const Node& node, BlockCopier copy);

Mover mover_of(Op op) {
  constexpr std::pair<Op, Mover> kMovers[] = {{Op::kTranspose, copy_transpose}, {Op::kBroadcast, copy_broadcast},
                                              {Op::kSlice, copy_slice},         {Op::kSplit, copy_split},
                                              {Op::kConcat, copy_concat},       {Op::kPad, copy_pad}};
  for (const auto& [known, mover] : kMovers) {
    if (known == op) return mover;
  }
  return nullptr;
}

// A node like another, whose data tensors point at their Operands, so that its copies say which buffers they mean.
class StandIn {
 public:
  Status create(Recorder& recorder, const Node& original) {
    const size_t inputs = original.inputs.size();
    const size_t count = inputs + original.outputs.size();
    THIMBLE_TRY(tensors_.create(count));
    THIMBLE_TRY(operands_.create(count));
    THIMBLE_TRY(pointers_.create(count));
    std::copy(original.inputs.begin(), original.inputs.end(), pointers_.begin());
    node = {original.op, original.name, original.attr_words, pointers_.span().first(inputs),
            pointers_.span().subspan(inputs)};

    const auto each_data_input = [&](FunctionRef<void(size_t)> visit) {
      for (size_t index = 0; index < inputs; ++index) {
        if (original.inputs[index] != nullptr && !traits(node.op).reads_for_shape(index)) visit(index);
      }
    };
    // Halves stay so only if all the tensors can be.
    is_halves = true;
    each_data_input([&](size_t index) { is_halves &= recorder.read(original.input(index)).is_halves(); });
    for (const Tensor* output : original.outputs) is_halves &= !recorder.planner().is_needed_later(*output);
    each_data_input([&](size_t index) {
      const Tensor& input = original.input(index);
      stand_in(index, input, is_halves ? recorder.read(input) : recorder.read_wide(input));
    });
    for (size_t index = inputs; index < count; ++index) {
      const Tensor& output = original.output(index - inputs);
      stand_in(index, output, recorder.write(output, is_halves));
    }
    return {};
  }

  bool has(const void* data) const { return data >= operands_.begin() && data < operands_.end(); }

  Node node;
  bool is_halves = false;

 private:
  void stand_in(size_t index, const Tensor& original, const Operand& operand) {
    Tensor& tensor = *(pointers_[index] = &tensors_[index]);
    tensor.data = &(operands_[index] = operand);
    tensor.type = original.type;
    tensor.quantization = original.quantization;
    tensor.shape = original.shape;
  }

  Array<Tensor> tensors_;
  Array<Operand> operands_;
  Array<Tensor*> pointers_;
};

}  // namespace

Unit unit_of(const Recorder& recorder, size_t element_bytes) {
  if (element_bytes == 1) return {"#define UNIT uchar\n", 16, 1};
  if (element_bytes == 2) return {"#define UNIT ushort\n", 8, 1};
  return {"#define UNIT uint\n", recorder.tiles().lanes, static_cast<int>(element_bytes / 4)};
}

Operand rearranged(Recorder& recorder, const Operand& x, const Shape& shape, const Shape& strides) {
  const size_t element_bytes = x.format.kind == kFloat ? 4 : (x.format.kind == kHalf ? 2 : 1);
  Operand from = x;
  Operand to = recorder.temporary(x.format, shape.elements() * element_bytes);
  launch_copy(recorder, {&to, dense_strides(shape)}, {&from, strides}, shape, element_bytes);
  return to;
}

bool accepts_copy(const Node& node) { return mover_of(node.op) != nullptr && node.input(0).type != DType::kString; }

Status plan_copy(Recorder& recorder, const Fused& fused) {
  StandIn stand_in;
  THIMBLE_TRY(stand_in.create(recorder, *fused.first));
  const auto copy = [&](const StridedView& to, StridedView from, const Shape& shape, DType type) {
    const size_t element_bytes = stand_in.is_halves ? 2 : element_size(type);
    // Pad's default value is in host memory.
    Operand filler;
    if (!stand_in.has(from.data)) {
      filler = recorder.table({static_cast<const std::byte*>(from.data), element_bytes});
      from.data = &filler;
    }
    launch_copy(recorder, to, from, shape, element_bytes);
  };
  return mover_of(stand_in.node.op)(stand_in.node, copy);
}

}  // namespace thimble::opencl
