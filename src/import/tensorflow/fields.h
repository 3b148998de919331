// The numbers of the fields that are read from TensorFlow's messages.
#pragma once

#include <cstdint>

namespace thimble::tf::field {

// clang-format off
namespace graph { inline constexpr uint32_t kNode = 1, kLibrary = 2, kVersions = 4; }
namespace versions { inline constexpr uint32_t kProducer = 1; }
namespace library { inline constexpr uint32_t kFunction = 1; }
namespace function { inline constexpr uint32_t kSignature = 1, kNode = 3, kResult = 4, kControlResult = 6; }
namespace op { inline constexpr uint32_t kName = 1, kInput = 2, kOutput = 3; }
namespace argument { inline constexpr uint32_t kName = 1; }
namespace node { inline constexpr uint32_t kName = 1, kOp = 2, kInput = 3, kAttr = 5; }
// A list of attribute values numbers its fields alike, but for functions.
namespace attr {
inline constexpr uint32_t kList = 1, kText = 2, kInteger = 3, kReal = 4, kFlag = 5, kType = 6, kShape = 7, kTensor = 8,
                          kFunctions = 9, kFunction = 10, kFunctionName = 1;
}
namespace shape { inline constexpr uint32_t kDim = 2, kUnknownRank = 3, kDimSize = 1; }
namespace tensor {
inline constexpr uint32_t kType = 1, kShape = 2, kContent = 4, kFloat = 5, kDouble = 6, kInt = 7, kString = 8,
                          kComplex = 9, kInt64 = 10, kBool = 11, kHalf = 13, kUInt32 = 16, kUInt64 = 17;
}

namespace saved_model { inline constexpr uint32_t kMetaGraph = 2; }
namespace meta_graph {
inline constexpr uint32_t kInfo = 1, kGraph = 2, kSaver = 3, kCollection = 4, kSignature = 5, kAsset = 6, kInfoTag = 4;
}
namespace saver { inline constexpr uint32_t kFilenameTensor = 1, kRestoreOp = 3; }
namespace collection { inline constexpr uint32_t kNodes = 1, kTexts = 2, kAnys = 5, kItem = 1, kAnyValue = 2; }
namespace variable { inline constexpr uint32_t kName = 1, kSlice = 4, kWholeName = 1, kOffsets = 3, kSizes = 4; }
namespace signature { inline constexpr uint32_t kInput = 1, kOutput = 2; }
namespace tensor_info {
inline constexpr uint32_t kName = 1, kShape = 3, kSparse = 4, kComposite = 5, kSparseValues = 1, kSparseIndices = 2,
                          kSparseShape = 3, kComponent = 2;
}
namespace asset { inline constexpr uint32_t kTensorInfo = 1, kFilename = 2; }

namespace bundle { inline constexpr uint32_t kShards = 1, kEndianness = 2; }
namespace entry {
inline constexpr uint32_t kType = 1, kShape = 2, kShard = 3, kOffset = 4, kSize = 5, kChecksum = 6, kSlice = 7;
}
namespace slice { inline constexpr uint32_t kExtent = 1, kStart = 1, kLength = 2; }
// clang-format on

}  // namespace thimble::tf::field
