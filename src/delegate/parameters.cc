#include "delegate/parameters.h"

#include <algorithm>
#include <array>

#include "base/memory.h"
#include "import/tflite/options.h"

namespace thimble::delegate {
namespace {

using namespace tflite;
using namespace tflite::options;

template <class T>
struct Unused {};

// A C enum that the file has as a bool.
struct IsValue {
  int value;
  Field<bool> field;
};

// Room for 8 ints, and then how many there are.
using InlineList = ListField<int32_t>;
// A count, and then a pointer.
using PointedList = ListField<float>;

// Goes through a C struct's members in order. Each is a bool, a float or an int, as the field that it is copied to
// says.
class Members {
 public:
  Members(const void* parameters, TableDraft& table)
      : start_(static_cast<const std::byte*>(parameters)), table_(table) {}

  template <class... Fields>
  void are(Fields... fields) {
    (copy(fields), ...);
  }

 private:
  template <class T>
  T next() {
    T value;
    offset_ = round_up(offset_, alignof(T));
    copy_bytes(&value, start_ + std::exchange(offset_, offset_ + sizeof(T)), sizeof(T));
    return value;
  }

  template <class T>
  void copy(Field<T> field) {
    table_.set(field, static_cast<T>(next<int>()));
  }
  void copy(Field<bool> field) { table_.set(field, next<bool>()); }
  void copy(Field<float> field) { table_.set(field, next<float>()); }
  // The C enum starts with "unknown".
  void copy(Field<PaddingCode> field) { table_.set(field, static_cast<PaddingCode>(next<int>() - 1)); }
  template <class T>
  void copy(Unused<T> /*member*/) {
    next<T>();
  }
  void copy(IsValue member) { table_.set(member.field, next<int>() == member.value); }
  void copy(InlineList field) {
    const auto values = next<std::array<int32_t, 8>>();
    table_.set(field, std::span(values).first(std::min<size_t>(next<int>(), values.size())));
  }
  void copy(PointedList field) {
    const auto count = static_cast<size_t>(next<int>());
    table_.set(field, {next<const float*>(), count});
  }

  const std::byte* start_;
  size_t offset_ = 0;
  TableDraft& table_;
};

struct Layout {
  std::array<std::string_view, 7> operators;
  void (*copy)(Members& members);
};

// Those that are not here have no options that the lowering reads, or are never claimed.
constexpr Layout kLayouts[] = {
    {{"ADD", "SUB", "MUL", "DIV", "RNN"}, [](Members& m) { m.are(Fused::kActivation); }},
    {{"CONV_2D"},
     [](Members& m) {
       m.are(Conv::kPadding, Conv::kStrideX, Conv::kStrideY, Conv::kActivation, Conv::kDilationX, Conv::kDilationY);
     }},
    {{"DEPTHWISE_CONV_2D"},
     [](Members& m) {
       using O = DepthwiseConv;
       m.are(O::kPadding, O::kStrideX, O::kStrideY, O::kMultiplier, O::kActivation, O::kDilationX, O::kDilationY);
     }},
    {{"TRANSPOSE_CONV"},
     [](Members& m) {
       m.are(TransposeConv::kPadding, TransposeConv::kStrideX, TransposeConv::kStrideY, TransposeConv::kActivation);
     }},
    {{"CONV_3D", "CONV_3D_TRANSPOSE"},
     [](Members& m) {
       using O = Conv3d;
       m.are(O::kPadding, O::kStrideX, O::kStrideY, O::kStrideZ, O::kDilationX, O::kDilationY, O::kDilationZ,
             O::kActivation);
     }},
    {{"AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"},
     [](Members& m) {
       using O = options::Pool;
       m.are(O::kPadding, O::kStrideX, O::kStrideY, O::kWidth, O::kHeight, O::kActivation);
     }},
    {{"FULLY_CONNECTED"},
     [](Members& m) {
       m.are(FullyConnected::kActivation, IsValue{1, FullyConnected::kIsShuffled}, FullyConnected::kKeepsRank);
     }},
    {{"BATCH_MATMUL"}, [](Members& m) { m.are(BatchMatMul::kTransposeLeft, BatchMatMul::kTransposeRight); }},
    {{"SOFTMAX"}, [](Members& m) { m.are(Softmax::kBeta); }},
    {{"LEAKY_RELU"}, [](Members& m) { m.are(LeakyRelu::kAlpha); }},
    {{"GELU"}, [](Members& m) { m.are(Gelu::kApproximate); }},
    {{"LOCAL_RESPONSE_NORMALIZATION"},
     [](Members& m) {
       m.are(LocalResponse::kRadius, LocalResponse::kBias, LocalResponse::kAlpha, LocalResponse::kBeta);
     }},
    {{"FAKE_QUANT"},
     [](Members& m) { m.are(FakeQuant::kLow, FakeQuant::kHigh, FakeQuant::kBits, FakeQuant::kNarrowRange); }},
    {{"BUCKETIZE"}, [](Members& m) { m.are(Bucketize::kBoundaries); }},
    {{"RESIZE_BILINEAR"}, [](Members& m) { m.are(ResizeBilinear::kAlignCorners, ResizeBilinear::kHalfPixelCenters); }},
    {{"RESIZE_NEAREST_NEIGHBOR"},
     [](Members& m) { m.are(ResizeNearest::kAlignCorners, ResizeNearest::kHalfPixelCenters); }},
    {{"MEAN", "SUM", "REDUCE_PROD", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ANY", "REDUCE_ALL"},
     [](Members& m) { m.are(Reduce::kKeepDims); }},
    {{"REDUCE_WINDOW"}, [](Members& m) { m.are(ReduceWindow::kFunction); }},
    {{"CUMSUM"}, [](Members& m) { m.are(Cumsum::kExclusive, Cumsum::kReverse); }},
    {{"RESHAPE"}, [](Members& m) { m.are(Reshape::kShape); }},
    {{"SQUEEZE"}, [](Members& m) { m.are(Squeeze::kAxes); }},
    {{"CONCATENATION", "ONE_HOT"}, [](Members& m) { m.are(Axis::kAxis); }},
    {{"PACK", "UNPACK"}, [](Members& m) { m.are(Unused<int>(), Pack::kAxis); }},
    {{"DEPTH_TO_SPACE", "SPACE_TO_DEPTH"}, [](Members& m) { m.are(Block::kSize); }},
    {{"MIRROR_PAD"}, [](Members& m) { m.are(IsValue{2, MirrorPad::kIsSymmetric}); }},
    {{"GATHER"}, [](Members& m) { m.are(Gather::kAxis, Gather::kBatchDims); }},
    {{"STRIDED_SLICE"},
     [](Members& m) {
       using O = StridedSlice;
       m.are(O::kBeginMask, O::kEndMask, O::kEllipsisMask, O::kNewAxisMask, O::kShrinkAxisMask, O::kEndIsOffset);
     }},
    {{"REVERSE_SEQUENCE"}, [](Members& m) { m.are(ReverseSequence::kSequenceAxis, ReverseSequence::kBatchAxis); }},
    {{"RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL"},
     [](Members& m) { m.are(Random::kSeed, Random::kSecondSeed); }},
    {{"UNIDIRECTIONAL_SEQUENCE_RNN"}, [](Members& m) { m.are(SequenceRnn::kTimeMajor, SequenceRnn::kActivation); }},
    {{"BIDIRECTIONAL_SEQUENCE_RNN"},
     [](Members& m) { m.are(SequenceRnn::kTimeMajor, SequenceRnn::kActivation, SequenceRnn::kMergesOutputs); }},
    {{"LSTM"},
     [](Members& m) { m.are(Lstm::kActivation, Lstm::kCellClip, Lstm::kProjectionClip, IsValue{1, Lstm::kIsBasic}); }},
    {{"UNIDIRECTIONAL_SEQUENCE_LSTM"},
     [](Members& m) { m.are(Lstm::kActivation, Lstm::kCellClip, Lstm::kProjectionClip, SequenceLstm::kTimeMajor); }},
    {{"BIDIRECTIONAL_SEQUENCE_LSTM"},
     [](Members& m) {
       m.are(Lstm::kActivation, Lstm::kCellClip, Lstm::kProjectionClip, BidirectionalLstm::kMergesOutputs,
             BidirectionalLstm::kTimeMajor);
     }},
    {{"SVDF"}, [](Members& m) { m.are(Svdf::kRank, Svdf::kActivation); }},
    {{"EMBEDDING_LOOKUP_SPARSE"}, [](Members& m) { m.are(SparseLookup::kCombiner); }},
    {{"IF"}, [](Members& m) { m.are(If::kThen, If::kElse); }},
    {{"WHILE"}, [](Members& m) { m.are(While::kCondition, While::kBody); }},
    {{"STABLEHLO_COMPOSITE"}, [](Members& m) { m.are(Unused<const char*>(), Composite::kDecomposition); }},
    {{"LSH_PROJECTION"}, [](Members& m) { m.are(LshProjection::kKind); }},
    {{"SKIP_GRAM"}, [](Members& m) { m.are(SkipGram::kSize, SkipGram::kMaxSkip, SkipGram::kIncludesShorter); }},
};

}  // namespace

TableDraft options_of(std::string_view operator_name, const void* parameters) {
  TableDraft table;
  Members members(parameters, table);
  for (const Layout& layout : kLayouts) {
    if (parameters != nullptr && std::ranges::count(layout.operators, operator_name) != 0) layout.copy(members);
  }
  return table;
}

}  // namespace thimble::delegate
