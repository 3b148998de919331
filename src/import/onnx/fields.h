// The numbers of the fields that are read from ONNX's messages.
#pragma once

#include <cstdint>

namespace thimble::onnx::field {

// clang-format off
namespace model     { enum : uint8_t { kGraph = 7, kOpset = 8, kFunction = 25 }; }
namespace opset     { enum : uint8_t { kDomain = 1, kVersion = 2 }; }
namespace graph     { enum : uint8_t { kNode = 1, kInitializer = 5, kInput = 11, kOutput = 12, kValueInfo = 13,
                                       kSparseInitializer = 15 }; }
namespace function  { enum : uint8_t { kName = 1, kInput = 4, kOutput = 5, kNode = 7, kOpset = 9, kDomain = 10,
                                       kDefault = 11, kOverload = 13 }; }
namespace node      { enum : uint8_t { kInput = 1, kOutput = 2, kName = 3, kOp = 4, kAttribute = 5, kDomain = 7,
                                       kOverload = 8 }; }
namespace attribute { enum : uint8_t { kName = 1, kFloat = 2, kInt = 3, kString = 4, kTensor = 5, kGraph = 6,
                                       kFloats = 7, kInts = 8, kStrings = 9, kTypeProto = 14, kKind = 20,
                                       kReference = 21, kSparseTensor = 22 }; }
namespace tensor    { enum : uint8_t { kDims = 1, kType = 2, kFloats = 4, kInt32s = 5, kStrings = 6, kInt64s = 7,
                                       kName = 8, kRaw = 9, kDoubles = 10, kUInt64s = 11, kExternal = 13,
                                       kLocation = 14 }; }
namespace sparse    { enum : uint8_t { kValues = 1, kIndices = 2, kDims = 3 }; }
namespace value     { enum : uint8_t { kName = 1, kType = 2 }; }
namespace type      { enum : uint8_t { kTensor = 1, kSequence = 4, kMap = 5, kOptional = 9 };
                      enum : uint8_t { kElement = 1, kShape = 2 }; }
namespace shape     { enum : uint8_t { kDim = 1, kDimValue = 1 }; }
// clang-format on

}  // namespace thimble::onnx::field
