// The table of mappings.
#include "import/tflite/operators.h"

#include "import/tflite/mappings/arithmetic.h"
#include "import/tflite/mappings/control.h"
#include "import/tflite/mappings/custom.h"
#include "import/tflite/mappings/layers.h"
#include "import/tflite/mappings/lookups.h"
#include "import/tflite/mappings/mediapipe.h"
#include "import/tflite/mappings/movement.h"
#include "import/tflite/mappings/recurrent.h"
#include "import/tflite/mappings/reductions.h"
#include "import/tflite/mappings/resources.h"
#include "import/tflite/mappings/text.h"

namespace thimble {
namespace tflite {
namespace {

struct Mapping {
  int32_t code;
  std::string_view name;
  Lower lower;  // null if the operator is here only to be named in an error
};

constexpr Mapping kMappings[] = {
    {0, "ADD", fused_binary<BinaryFn::kAdd>},
    {1, "AVERAGE_POOL_2D", average_pool_2d},
    {2, "CONCATENATION", concatenation},
    {3, "CONV_2D", conv_2d},
    {4, "DEPTHWISE_CONV_2D", depthwise_conv_2d},
    {5, "DEPTH_TO_SPACE", depth_to_space},
    {6, "DEQUANTIZE", dequantize},
    {7, "EMBEDDING_LOOKUP", embedding_lookup},
    {8, "FLOOR", unary<UnaryFn::kFloor>},
    {9, "FULLY_CONNECTED", fully_connected},
    {10, "HASHTABLE_LOOKUP", hashtable_lookup},
    {11, "L2_NORMALIZATION", l2_normalization},
    {12, "L2_POOL_2D", l2_pool_2d},
    {13, "LOCAL_RESPONSE_NORMALIZATION", local_response_normalization},
    {14, "LOGISTIC", unary<UnaryFn::kSigmoid>},
    {15, "LSH_PROJECTION", lsh_projection},
    {16, "LSTM", lstm},
    {17, "MAX_POOL_2D", max_pool_2d},
    {18, "MUL", fused_binary<BinaryFn::kMultiply>},
    {19, "RELU", activation<Activation::kRelu>},
    {20, "RELU_N1_TO_1", activation<Activation::kReluMinus1To1>},
    {21, "RELU6", activation<Activation::kRelu6>},
    {22, "RESHAPE", reshape},
    {23, "RESIZE_BILINEAR", resize_bilinear},
    {24, "RNN", rnn},
    {25, "SOFTMAX", softmax},
    {26, "SPACE_TO_DEPTH", space_to_depth},
    {27, "SVDF", svdf},
    {28, "TANH", unary<UnaryFn::kTanh>},
    {29, "CONCAT_EMBEDDINGS", nullptr},
    {30, "SKIP_GRAM", skip_gram},
    {31, "CALL", nullptr},
    {33, "EMBEDDING_LOOKUP_SPARSE", embedding_lookup_sparse},
    {34, "PAD", pad},
    {35, "UNIDIRECTIONAL_SEQUENCE_RNN", sequence_rnn},
    {36, "GATHER", gather},
    {37, "BATCH_TO_SPACE_ND", batch_to_space},
    {38, "SPACE_TO_BATCH_ND", space_to_batch},
    {39, "TRANSPOSE", transpose},
    {40, "MEAN", reduce<ReduceFn::kMean>},
    {41, "SUB", fused_binary<BinaryFn::kSubtract>},
    {42, "DIV", fused_binary<BinaryFn::kDivide>},
    {43, "SQUEEZE", squeeze},
    {44, "UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm},
    {45, "STRIDED_SLICE", strided_slice},
    {46, "BIDIRECTIONAL_SEQUENCE_RNN", bidirectional_rnn},
    {47, "EXP", unary<UnaryFn::kExp>},
    {48, "TOPK_V2", top_k},
    {49, "SPLIT", split},
    {50, "LOG_SOFTMAX", log_softmax},
    {51, "DELEGATE", nullptr},
    {52, "BIDIRECTIONAL_SEQUENCE_LSTM", bidirectional_lstm},
    {53, "CAST", cast},
    {54, "PRELU", binary<BinaryFn::kPrelu>},
    {55, "MAXIMUM", extreme<BinaryFn::kMaximum>},
    {56, "ARG_MAX", arg_max},
    {57, "MINIMUM", extreme<BinaryFn::kMinimum>},
    {58, "LESS", compare<CompareFn::kLess>},
    {59, "NEG", unary<UnaryFn::kNegate>},
    {60, "PADV2", pad},
    {61, "GREATER", compare<CompareFn::kGreater>},
    {62, "GREATER_EQUAL", compare<CompareFn::kGreaterEqual>},
    {63, "LESS_EQUAL", compare<CompareFn::kLessEqual>},
    {64, "SELECT", select},
    {65, "SLICE", slice},
    {66, "SIN", unary<UnaryFn::kSin>},
    {67, "TRANSPOSE_CONV", transpose_conv},
    {68, "SPARSE_TO_DENSE", sparse_to_dense},
    {69, "TILE", tile},
    {70, "EXPAND_DIMS", expand_dims},
    {71, "EQUAL", compare<CompareFn::kEqual>},
    {72, "NOT_EQUAL", compare<CompareFn::kNotEqual>},
    {73, "LOG", unary<UnaryFn::kLog>},
    {74, "SUM", reduce<ReduceFn::kSum>},
    {75, "SQRT", unary<UnaryFn::kSqrt>},
    {76, "RSQRT", unary<UnaryFn::kRsqrt>},
    {77, "SHAPE", shape},
    {78, "POW", binary<BinaryFn::kPower>},
    {79, "ARG_MIN", arg_min},
    {80, "FAKE_QUANT", fake_quant},
    {81, "REDUCE_PROD", reduce<ReduceFn::kProduct>},
    {82, "REDUCE_MAX", reduce<ReduceFn::kMax>},
    {83, "PACK", pack},
    {84, "LOGICAL_OR", binary<BinaryFn::kOr>},
    {85, "ONE_HOT", one_hot},
    {86, "LOGICAL_AND", binary<BinaryFn::kAnd>},
    {87, "LOGICAL_NOT", unary<UnaryFn::kNot>},
    {88, "UNPACK", unpack},
    {89, "REDUCE_MIN", reduce<ReduceFn::kMin>},
    {90, "FLOOR_DIV", binary<BinaryFn::kFloorDivide>},
    {91, "REDUCE_ANY", reduce<ReduceFn::kMax>},
    {92, "SQUARE", unary<UnaryFn::kSquare>},
    {93, "ZEROS_LIKE", zeros_like},
    {94, "FILL", fill},
    {95, "FLOOR_MOD", binary<BinaryFn::kFloorMod>},
    {96, "RANGE", range},
    {97, "RESIZE_NEAREST_NEIGHBOR", resize_nearest_neighbor},
    {98, "LEAKY_RELU", leaky_relu},
    {99, "SQUARED_DIFFERENCE", binary<BinaryFn::kSquaredDifference>},
    {100, "MIRROR_PAD", mirror_pad},
    {101, "ABS", unary<UnaryFn::kAbs>},
    {102, "SPLIT_V", split_v},
    {103, "UNIQUE", unique},
    {104, "CEIL", unary<UnaryFn::kCeil>},
    {105, "REVERSE_V2", reverse},
    {106, "ADD_N", add_n},
    {107, "GATHER_ND", gather_nd},
    {108, "COS", unary<UnaryFn::kCos>},
    {109, "WHERE", where},
    {110, "RANK", rank},
    {111, "ELU", elu},
    {112, "REVERSE_SEQUENCE", reverse_sequence},
    {113, "MATRIX_DIAG", matrix_diag},
    {114, "QUANTIZE", quantize},
    {115, "MATRIX_SET_DIAG", matrix_set_diag},
    {116, "ROUND", unary<UnaryFn::kRound>},
    {117, "HARD_SWISH", unary<UnaryFn::kHardSwish>},
    {118, "IF", if_else},
    {119, "WHILE", while_loop},
    {120, "NON_MAX_SUPPRESSION_V4", non_max_suppression_v4},
    {121, "NON_MAX_SUPPRESSION_V5", non_max_suppression_v5},
    {122, "SCATTER_ND", scatter_nd},
    {123, "SELECT_V2", select_v2},
    {124, "DENSIFY", identity},
    {125, "SEGMENT_SUM", segment_sum},
    {126, "BATCH_MATMUL", batch_matmul},
    {128, "CUMSUM", cumsum},
    {129, "CALL_ONCE", call_once},
    {130, "BROADCAST_TO", broadcast_to},
    {131, "RFFT2D", rfft_2d},
    {132, "CONV_3D", conv_3d},
    {133, "IMAG", imag},
    {134, "REAL", real},
    {135, "COMPLEX_ABS", complex_abs},
    {136, "HASHTABLE", hashtable},
    {137, "HASHTABLE_FIND", hashtable_find},
    {138, "HASHTABLE_IMPORT", hashtable_import},
    {139, "HASHTABLE_SIZE", hashtable_size},
    {140, "REDUCE_ALL", reduce<ReduceFn::kMin>},
    {141, "CONV_3D_TRANSPOSE", conv_3d_transpose},
    {142, "VAR_HANDLE", var_handle},
    {143, "READ_VARIABLE", read_variable},
    {144, "ASSIGN_VARIABLE", assign_variable},
    {145, "BROADCAST_ARGS", broadcast_args},
    {146, "RANDOM_STANDARD_NORMAL", random_standard_normal},
    {147, "BUCKETIZE", bucketize},
    {148, "RANDOM_UNIFORM", random_uniform},
    {149, "MULTINOMIAL", multinomial},
    {150, "GELU", gelu},
    {151, "DYNAMIC_UPDATE_SLICE", dynamic_update_slice},
    {152, "RELU_0_TO_1", relu_0_to_1},
    {153, "UNSORTED_SEGMENT_PROD", unsorted_segment<ReduceFn::kProduct>},
    {154, "UNSORTED_SEGMENT_MAX", unsorted_segment<ReduceFn::kMax>},
    {155, "UNSORTED_SEGMENT_SUM", unsorted_segment<ReduceFn::kSum>},
    {156, "ATAN2", binary<BinaryFn::kAtan2>},
    {157, "UNSORTED_SEGMENT_MIN", unsorted_segment<ReduceFn::kMin>},
    {158, "SIGN", unary<UnaryFn::kSign>},
    {159, "BITCAST", bitcast},
    {160, "BITWISE_XOR", binary<BinaryFn::kXor>},
    {161, "RIGHT_SHIFT", binary<BinaryFn::kShiftRight>},
    {162, "STABLEHLO_LOGISTIC", nullptr},
    {163, "STABLEHLO_ADD", nullptr},
    {164, "STABLEHLO_DIVIDE", nullptr},
    {165, "STABLEHLO_MULTIPLY", nullptr},
    {166, "STABLEHLO_MAXIMUM", nullptr},
    {167, "STABLEHLO_RESHAPE", nullptr},
    {168, "STABLEHLO_CLAMP", nullptr},
    {169, "STABLEHLO_CONCATENATE", nullptr},
    {170, "STABLEHLO_BROADCAST_IN_DIM", nullptr},
    {171, "STABLEHLO_CONVOLUTION", nullptr},
    {172, "STABLEHLO_SLICE", nullptr},
    {173, "STABLEHLO_CUSTOM_CALL", nullptr},
    {174, "STABLEHLO_REDUCE", nullptr},
    {175, "STABLEHLO_ABS", nullptr},
    {176, "STABLEHLO_AND", nullptr},
    {177, "STABLEHLO_COSINE", nullptr},
    {178, "STABLEHLO_EXPONENTIAL", nullptr},
    {179, "STABLEHLO_FLOOR", nullptr},
    {180, "STABLEHLO_LOG", nullptr},
    {181, "STABLEHLO_MINIMUM", nullptr},
    {182, "STABLEHLO_NEGATE", nullptr},
    {183, "STABLEHLO_OR", nullptr},
    {184, "STABLEHLO_POWER", nullptr},
    {185, "STABLEHLO_REMAINDER", nullptr},
    {186, "STABLEHLO_RSQRT", nullptr},
    {187, "STABLEHLO_SELECT", nullptr},
    {188, "STABLEHLO_SUBTRACT", nullptr},
    {189, "STABLEHLO_TANH", nullptr},
    {190, "STABLEHLO_SCATTER", nullptr},
    {191, "STABLEHLO_COMPARE", nullptr},
    {192, "STABLEHLO_CONVERT", nullptr},
    {193, "STABLEHLO_DYNAMIC_SLICE", nullptr},
    {194, "STABLEHLO_DYNAMIC_UPDATE_SLICE", nullptr},
    {195, "STABLEHLO_PAD", nullptr},
    {196, "STABLEHLO_IOTA", nullptr},
    {197, "STABLEHLO_DOT_GENERAL", nullptr},
    {198, "STABLEHLO_REDUCE_WINDOW", nullptr},
    {199, "STABLEHLO_SORT", nullptr},
    {200, "STABLEHLO_WHILE", nullptr},
    {201, "STABLEHLO_GATHER", nullptr},
    {202, "STABLEHLO_TRANSPOSE", nullptr},
    {203, "DILATE", dilate},
    {204, "STABLEHLO_RNG_BIT_GENERATOR", nullptr},
    {205, "REDUCE_WINDOW", reduce_window},
    {206, "STABLEHLO_COMPOSITE", composite},
    {207, "STABLEHLO_SHIFT_LEFT", nullptr},
    {208, "STABLEHLO_CBRT", nullptr},
    {209, "STABLEHLO_CASE", nullptr},
    {kCustomCode, "TFLite_Detection_PostProcess", detection_post_process},
    {kCustomCode, "AudioSpectrogram", audio_spectrogram},
    {kCustomCode, "Mfcc", mfcc},
    {kCustomCode, "NumericVerify", numeric_verify},
    {kCustomCode, "aeq.hadamard_rotation", hadamard_rotation},
    {kCustomCode, "Convolution2DTransposeBias", transpose_conv_bias},
    {kCustomCode, "MaxPoolingWithArgmax2D", max_pool_with_argmax},
    {kCustomCode, "MaxUnpooling2D", max_unpool},
    {kCustomCode, "Landmarks2TransformMatrix", landmarks_to_transform_matrix},
    {kCustomCode, "TransformLandmarks", transform_landmarks},
    {kCustomCode, "TransformTensorBilinear", transform_tensor_bilinear},
    {kCustomCode, "Resampler", resampler},
};

const Mapping* find_mapping(const SourceOperator& op) {
  const Mapping* found = std::ranges::find_if(kMappings, [&](const Mapping& mapping) {
    return mapping.code == op.code && (op.code != kCustomCode || mapping.name == op.custom_name);
  });
  return found != std::end(kMappings) ? found : nullptr;
}

}  // namespace

Lower find_lowering(const SourceOperator& op) {
  if (op.code == kCustomCode && op.custom_name.starts_with("Flex")) return flex;
  const Mapping* mapping = find_mapping(op);
  return mapping != nullptr ? mapping->lower : nullptr;
}

std::string operator_name(const SourceOperator& op) {
  if (op.code == kCustomCode) return std::string(op.custom_name);
  const Mapping* mapping = find_mapping(op);
  return mapping != nullptr ? std::string(mapping->name) : "builtin operator " + std::to_string(op.code);
}

}  // namespace tflite

std::vector<std::string> tflite_operators() {
  std::vector<std::string> names;
  for (const tflite::Mapping& mapping : tflite::kMappings) {
    if (mapping.lower != nullptr) names.emplace_back(mapping.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace thimble
