// What kernels are told besides their buffers. This is both C++ and OpenCL C, so every field has 32 bits.
#ifdef __cplusplus
#pragma once

namespace thimble::opencl {
#endif

// How elements are stored.
enum { kFloat, kHalf, kByte, kBool, kInt, kLong };

// A byte stands for ((stored ^ flip) - zero) * scale. What is stored is first held to [low, high], in steps of scale.
typedef struct {
  int kind;
  int flip;
  int zero;
  float scale;
  float low;
  float high;
} Format;

enum { kWalkAxes = 8, kWalkTensors = 4 };

// Numbers some places, and says where each is in up to four tensors. The innermost axis comes first.
typedef struct {
  int places;
  int rank;
  int sizes[kWalkAxes];
  int strides[kWalkAxes][kWalkTensors];
  int starts[kWalkTensors];
} Walk;

// A Walk, and at each of its places a row of elements.
typedef struct {
  Walk walk;
  int length;
  int strides[kWalkTensors];
} Rows;

typedef struct {
  int number;
  float alpha;
  float beta;
} Formula;

// One axis of a window. A transposed convolution has `phases` interleaved sets of outputs, each with taps of its own.
typedef struct {
  int input;
  int output;
  int taps;
  int stride;
  int dilation;
  int padding;
  int phases;
  int per_phase;
} Axis;

// From a sum of products to an output: scale, bias, bounds, a residual, bounds again, and a formula.
typedef struct {
  int scale_step;  // 0 if all channels have the same multiplier and zero point
  int zeros_start;
  int has_bias;
  float low;
  float high;
  int has_residual;
  Format residual;
  float own_scale;
  float sum_low;
  float sum_high;
  Formula formula;
  int has_operand;
  int operand_step;
  Format output;
} Finish;

// How weights lie: by output and then depth, in panels of 16 outputs, or in such panels of four bytes of depth.
enum { kByOutput, kByDepth, kByWords };

// Each slice is a group of channels or a matrix of a batch, and has its place in x, the weights, y and the channels.
typedef struct {
  Walk slices;
  Axis y;
  Axis x;
  int images;
  int inputs;
  int outputs;
  int input_stride;
  int output_stride;
  int block_stride;  // between panels; between outputs with kByOutput
  int depth_stride;
  Format input;
  int weight_flip;
  Finish finish;
} ConvArgs;

typedef struct {
  Axis y;
  Axis x;
  int images;
  int channels;
  int is_average;
  int y_end;  // an average counts the taps in [start, end)
  int x_end;
  int y_start;
  int x_start;
  float input_scale;
  float output_scale;
  Format input;
  Format output;
} PoolArgs;

typedef struct {
  int first;
  int second;
  float weight;
} Sample;

typedef struct {
  int images;
  int in_height;
  int in_width;
  int height;
  int width;
  int channels;
  float multiplier;
  Format input;
  Format output;
} ResizeArgs;

// The tensors are the output and then up to three operands.
typedef struct {
  Rows rows;
  int operands;
  Format formats[kWalkTensors];
  Formula formula;
} MapArgs;

typedef struct {
  int count;
} CountArgs;

// Each place of the walk, which is through x and the indices, is a run of the output. It has `depth` adjacent indices,
// each for an axis of x with this size and stride.
typedef struct {
  Walk walk;
  int run;
  int depth;
  int sizes[kWalkAxes];
  int strides[kWalkAxes];
  int index_kind;
} GatherArgs;

// A tensor as [blocks, rows, columns]. A line is `width` adjacent columns in all the rows of a block.
typedef struct {
  int blocks;
  int rows;
  int columns;
  int width;
  Format input;
  Format output;
} Lines;

enum { kSum, kProduct, kLeast, kGreatest };

typedef struct {
  Lines lines;
  int combination;
  int is_exact;
  float divisor;     // for a result of real values
  float multiplier;  // for an exact one
} ReduceArgs;

typedef struct {
  Lines lines;
  float sign;
  int last;
} ArgReduceArgs;

typedef struct {
  Lines lines;
  float beta;
  int logarithm;
  // The rest are for attention, whose blocks are the queries of each matrix in turn.
  int has_mask;
  Format mask;
  Rows mask_rows;
  int is_causal;
  int queries;
  int first_query;
  int blind_rows_zero;
} SoftmaxArgs;

typedef struct {
  Lines lines;
  float epsilon;
  int centered;
  int has_scale;
  int has_bias;
} NormalizeArgs;

#ifdef __cplusplus
}  // namespace thimble::opencl
#endif
