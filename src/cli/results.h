// Shows outputs to a person. Quantized values are shown as the real numbers that they stand for.
#pragma once

#include "cli/formats/labels.h"
#include "ops/tensor.h"

namespace thimble::cli {

// The type, the shape, the first values and the extremes.
void print_summary(const char* name, const Tensor& output);

// The length of the last axis that is longer than 1; 0 if the output cannot hold scores.
int64_t class_count(const Tensor& output);

// The best classes of each row of scores or, for a map of scores, those that win at the most positions.
void print_classes(const Tensor& output, const ClassNames& names, int top);

// The best objects, from the four outputs of DetectObjects.
void print_detections(std::span<const Tensor> outputs, const ClassNames& names, int top);

}  // namespace thimble::cli
