// The operators that combine or search elements.
#include "ops/cases.h"
#include "ops/search.h"

namespace thimble::test {
namespace {

TEST_CASE("reductions over any axes") {
  const std::vector<Numbers> table = {{10, 18}, {2.5, 4.5}, {0, 252}, {0, 2}, {5, 7}};
  for (size_t function = 0; function < table.size(); ++function) {
    const Call call(Op::kReduce, ReduceAttrs{static_cast<ReduceFn>(function)});
    check_op(call, {counting({2, 2, 2}), ints({0, -1})}, {floats(table[function])});
    check_op(call, {counting({2, 2, 2}, DType::kInt32), ints({0, -1})}, {ints(table[function])});
  }
  check_op({Op::kReduce, ReduceAttrs{.keep_dims = 1}}, {counting({2, 3})}, {f32({1, 1}, {15})});
  check_op(Op::kReduce, {counting({2, 3}), ints({})}, {counting({2, 3})});
  const Inputs truths = {bools({2, 2}, {1, 1, 0, 1}), ints({1})};
  check_op({Op::kReduce, ReduceAttrs{ReduceFn::kMin}}, truths, {bools({2}, {1, 0})});
  check_op({Op::kReduce, ReduceAttrs{ReduceFn::kMax}}, truths, {bools({2}, {1, 1})});
}

TEST_CASE("reducing nothing gives the identity") {
  const Numbers identities = {0, kNan, 1, kInf, -kInf};
  for (size_t function = 0; function < identities.size(); ++function) {
    check_op({Op::kReduce, ReduceAttrs{static_cast<ReduceFn>(function)}}, {floats({})},
             {f32({}, {identities[function]})});
  }
}

TEST_CASE("softmax is stable along any axis") {
  const double ln3 = std::log(3);
  check_op(Op::kSoftmax, {f32({2, 2}, {0, ln3, 1000, 1000})}, {f32({2, 2}, {0.25, 0.75, 0.5, 0.5})}, 1e-6);
  check_op({Op::kSoftmax, SoftmaxAttrs{.axis = 0, .beta = 2}}, {f32({2, 1}, {0, ln3})}, {f32({2, 1}, {0.1, 0.9})},
           1e-6);
  check_op({Op::kSoftmax, SoftmaxAttrs{.logarithm = 1}}, {floats({0, -1000})}, {floats({0, -1000})}, 1e-6);
}

TEST_CASE("scans in both directions") {
  const Inputs inputs = {i32({3, 1}, {2, 3, 4}), i32({}, {0})};
  check_op(Op::kScan, inputs, {i32({3, 1}, {2, 5, 9})});
  check_op({Op::kScan, ScanAttrs{.exclusive = 1}}, inputs, {i32({3, 1}, {0, 2, 5})});
  check_op({Op::kScan, ScanAttrs{ReduceFn::kProduct, 1, 1}}, inputs, {i32({3, 1}, {12, 4, 1})});
}

TEST_CASE("segments gather their slices") {
  const Inputs inputs = {counting({4, 2}), ints({2, -1, 0, 2}), i32({}, {3})};
  check_op(Op::kSegmentReduce, inputs, {f32({3, 2}, {4, 5, 0, 0, 6, 8})});
  check_op({Op::kSegmentReduce, SegmentReduceAttrs{ReduceFn::kMean, 9}}, inputs, {f32({3, 2}, {4, 5, 9, 9, 3, 4})});
}

TEST_CASE("the greatest and least elements are found") {
  const Inputs inputs = {f32({2, 3}, {1, 3, 3, kNan, 2, 0}), i32({}, {1})};
  check_op(Op::kArgReduce, inputs, {ints({1, 1})});
  check_op({Op::kArgReduce, ArgReduceAttrs{.last = 1}}, inputs, {ints({2, 1})});
  check_op({Op::kArgReduce, ArgReduceAttrs{.least = 1, .keep_dims = 1}}, inputs, {i32({2, 1}, {0, 2})});
  check_op(Op::kTopK, {floats({1, 3, kNan, 3, 2}), i32({}, {3})}, {floats({kNan, 3, 3}), ints({2, 1, 3})});
  check_op({Op::kTopK, TopKAttrs{0, 1}}, {texts({2, 2}, {"b", "a", "a", "a"}), ints({2})},
           {texts({2, 2}, {"a", "a", "b", "a"}), i32({2, 2}, {1, 0, 0, 1})});
}

TEST_CASE("sorted rows are searched") {
  check_op(Op::kSearchSorted, {floats({1, 2, 2, 3}), f32({3, 1}, {0, 2, 9})}, {i32({3, 1}, {0, 1, 4})});
  check_op({Op::kSearchSorted, SearchSortedAttrs{1}}, {i32({2, 2}, {2, 2, 1, 3}), i32({2, 1}, {2, 2})},
           {i32({2, 1}, {2, 1})});
}

TEST_CASE("outputs can take their shape from the data") {
  check_op(Op::kNonZero, {f32({2, 2}, {0, 5, kNan, 0})}, {i32({2, 2}, {0, 1, 1, 0})});
  check_op(Op::kNonZero, {bools({2}, {0, 0})}, {i32({0, 1}, {})});
  check_op(Op::kUnique, {texts({4}, {"b", "a", "b", "c"})},
           {texts({3}, {"b", "a", "c"}), ints({0, 1, 0, 2}), ints({2, 1, 1})});
  check_op(Op::kUnique, {f32({4, 2}, {1, 2, 1, kNan, 1, kNan, 1, 2})},
           {f32({3, 2}, {1, 2, 1, kNan, 1, kNan}), ints({0, 1, 2, 0}), ints({2, 1, 1})});
}

TEST_CASE("reductions and searches refuse bad axes and counts") {
  const Data x = counting({2});
  check_op_refused(Op::kReduce, {x, ints({1})}, "axis 1 is out of range");
  check_op_refused({Op::kSoftmax, SoftmaxAttrs{-2}}, {x}, "axis -2 is out of range");
  check_op_refused(Op::kScan, {x, ints({0, 0})}, "must be one number");
  check_op_refused(Op::kSegmentReduce, {x, ints({0, 1}), ints({1})}, "segment 1 is out of range");
  check_op_refused(Op::kSegmentReduce, {x, ints({0}), ints({1})}, "do not fit");
  check_op_refused(Op::kArgReduce, {floats({}), ints({0})}, "is empty", {DType::kInt32});
  check_op_refused(Op::kTopK, {x, ints({3})}, "k is 3", {DType::kFloat32, DType::kInt32});
  check_op_refused(Op::kSearchSorted, {counting({2, 2}), counting({3, 1})}, "cannot be sought", {DType::kInt32});
}

}  // namespace
}  // namespace thimble::test
