// The fields that Thimble reads of the builtin operators' options.
#pragma once

#include "import/tflite/table.h"

namespace thimble::tflite {

enum class Activation : int8_t { kNone, kRelu, kReluMinus1To1, kRelu6, kTanh, kSignBit };
enum class PaddingCode : int8_t { kSame, kValid };

namespace options {

// Most operators that have a fused activation and nothing else.
struct Fused {
  static constexpr Field<Activation> kActivation{0};
};

struct Conv {
  static constexpr Field<PaddingCode> kPadding{0};
  static constexpr Field<int32_t> kStrideX{1};
  static constexpr Field<int32_t> kStrideY{2};
  static constexpr Field<Activation> kActivation{3};
  static constexpr Field<int32_t> kDilationX{4, 1};
  static constexpr Field<int32_t> kDilationY{5, 1};
};

struct DepthwiseConv {
  static constexpr Field<PaddingCode> kPadding{0};
  static constexpr Field<int32_t> kStrideX{1};
  static constexpr Field<int32_t> kStrideY{2};
  static constexpr Field<int32_t> kMultiplier{3};
  static constexpr Field<Activation> kActivation{4};
  static constexpr Field<int32_t> kDilationX{5, 1};
  static constexpr Field<int32_t> kDilationY{6, 1};
};

struct TransposeConv {
  static constexpr Field<PaddingCode> kPadding{0};
  static constexpr Field<int32_t> kStrideX{1};
  static constexpr Field<int32_t> kStrideY{2};
  static constexpr Field<Activation> kActivation{3};
};

// For its transpose too.
struct Conv3d {
  static constexpr Field<PaddingCode> kPadding{0};
  static constexpr Field<int32_t> kStrideZ{1};
  static constexpr Field<int32_t> kStrideX{2};
  static constexpr Field<int32_t> kStrideY{3};
  static constexpr Field<Activation> kActivation{4};
  static constexpr Field<int32_t> kDilationZ{5, 1};
  static constexpr Field<int32_t> kDilationX{6, 1};
  static constexpr Field<int32_t> kDilationY{7, 1};
};

struct Pool {
  static constexpr Field<PaddingCode> kPadding{0};
  static constexpr Field<int32_t> kStrideX{1};
  static constexpr Field<int32_t> kStrideY{2};
  static constexpr Field<int32_t> kWidth{3};
  static constexpr Field<int32_t> kHeight{4};
  static constexpr Field<Activation> kActivation{5};
};

struct FullyConnected {
  static constexpr Field<Activation> kActivation{0};
  static constexpr Field<bool> kIsShuffled{1};
  static constexpr Field<bool> kKeepsRank{2};
};

struct BatchMatMul {
  static constexpr Field<bool> kTransposeLeft{0};
  static constexpr Field<bool> kTransposeRight{1};
};

struct Softmax {
  static constexpr Field<float> kBeta{0};
};

struct LeakyRelu {
  static constexpr Field<float> kAlpha{0};
};

struct Gelu {
  static constexpr Field<bool> kApproximate{0};
};

struct LocalResponse {
  static constexpr Field<int32_t> kRadius{0};
  static constexpr Field<float> kBias{1};
  static constexpr Field<float> kAlpha{2};
  static constexpr Field<float> kBeta{3};
};

struct FakeQuant {
  static constexpr Field<float> kLow{0};
  static constexpr Field<float> kHigh{1};
  static constexpr Field<int32_t> kBits{2};
  static constexpr Field<bool> kNarrowRange{3};
};

struct Bucketize {
  static constexpr ListField<float> kBoundaries{0};
};

struct ResizeBilinear {
  static constexpr Field<bool> kAlignCorners{2};
  static constexpr Field<bool> kHalfPixelCenters{3};
};

struct ResizeNearest {
  static constexpr Field<bool> kAlignCorners{0};
  static constexpr Field<bool> kHalfPixelCenters{1};
};

struct Reduce {
  static constexpr Field<bool> kKeepDims{0};
};

struct ReduceWindow {
  static constexpr Field<int32_t> kFunction{0};
};

struct Cumsum {
  static constexpr Field<bool> kExclusive{0};
  static constexpr Field<bool> kReverse{1};
};

struct Reshape {
  static constexpr ListField<int32_t> kShape{0};
};

struct Squeeze {
  static constexpr ListField<int32_t> kAxes{0};
};

// For CONCATENATION and ONE_HOT.
struct Axis {
  static constexpr Field<int32_t> kAxis{0};
};

// For UNPACK too.
struct Pack {
  static constexpr Field<int32_t> kAxis{1};
};

// For DEPTH_TO_SPACE and SPACE_TO_DEPTH.
struct Block {
  static constexpr Field<int32_t> kSize{0};
};

struct MirrorPad {
  static constexpr Field<bool> kIsSymmetric{0};
};

struct Gather {
  static constexpr Field<int32_t> kAxis{0};
  static constexpr Field<int32_t> kBatchDims{1};
};

struct StridedSlice {
  static constexpr Field<uint32_t> kBeginMask{0};
  static constexpr Field<uint32_t> kEndMask{1};
  static constexpr Field<uint32_t> kEllipsisMask{2};
  static constexpr Field<uint32_t> kNewAxisMask{3};
  static constexpr Field<uint32_t> kShrinkAxisMask{4};
  static constexpr Field<bool> kEndIsOffset{5};
};

struct ReverseSequence {
  static constexpr Field<int32_t> kSequenceAxis{0};
  static constexpr Field<int32_t> kBatchAxis{1};
};

struct Random {
  static constexpr Field<int64_t> kSeed{0};
  static constexpr Field<int64_t> kSecondSeed{1};
};

struct SequenceRnn {
  static constexpr Field<bool> kTimeMajor{0};
  static constexpr Field<Activation> kActivation{1};
  static constexpr Field<bool> kMergesOutputs{2};
};

// The first three serve every kind of LSTM.
struct Lstm {
  static constexpr Field<Activation> kActivation{0};
  static constexpr Field<float> kCellClip{1};
  static constexpr Field<float> kProjectionClip{2};
  static constexpr Field<bool> kIsBasic{3};
};

struct SequenceLstm {
  static constexpr Field<bool> kTimeMajor{3};
};

struct BidirectionalLstm {
  static constexpr Field<bool> kMergesOutputs{3};
  static constexpr Field<bool> kTimeMajor{4, true};
};

struct Svdf {
  static constexpr Field<int32_t> kRank{0};
  static constexpr Field<Activation> kActivation{1};
};

struct SparseLookup {
  static constexpr Field<int8_t> kCombiner{0};
};

struct LshProjection {
  static constexpr Field<int8_t> kKind{0};
};

struct SkipGram {
  static constexpr Field<int32_t> kSize{0};
  static constexpr Field<int32_t> kMaxSkip{1};
  static constexpr Field<bool> kIncludesShorter{2};
};

struct If {
  static constexpr Field<int32_t> kThen{0};
  static constexpr Field<int32_t> kElse{1};
};

struct While {
  static constexpr Field<int32_t> kCondition{0};
  static constexpr Field<int32_t> kBody{1};
};

struct CallOnce {
  static constexpr Field<int32_t> kGraph{0};
};

struct Composite {
  static constexpr Field<int32_t> kDecomposition{1};
};

struct VarHandle {
  static constexpr TextField kContainer{0};
  static constexpr TextField kName{1};
};

struct Hashtable {
  static constexpr Field<int32_t> kId{0};
};

}  // namespace options
}  // namespace thimble::tflite
