/* A plug-in backend that runs float convolutions and fully connected layers, one node a call, with plain loops. */
#include <stdlib.h>
#include <string.h>
#include <thimble/backend.h>

/* One axis of a convolution's window. */
typedef struct {
  int64_t input, output, taps, stride, dilation, pad;
} Axis;

/* What `prepare` works out for one node. A fully connected layer is a 1x1 convolution over a column of pixels. */
typedef struct {
  const thimble_node* node;
  int64_t batch;
  Axis y, x;
  int64_t in_channels, out_channels, groups;
  float min, max;
} Layer;

static int is_conv(const thimble_node* node) { return strcmp(node->op, "Conv") == 0; }

static const char* devices(void) { return "the processor, standing in for a chip"; }

static const char* refusal(void* state, const thimble_node* node) {
  (void)state;
  if (!is_conv(node) && strcmp(node->op, "FullyConnected") != 0) return "it has only Conv and FullyConnected";
  for (size_t index = 0; index < node->input_count; ++index) {
    if (node->inputs[index]->type != THIMBLE_FLOAT32) return "it has only float32";
  }
  return node->outputs[0]->type == THIMBLE_FLOAT32 ? NULL : "it has only float32";
}

/* `dim` is 1 for the height and 2 for the width. */
static Axis conv_axis(const thimble_node* node, int dim, const char* stride, const char* dilation, const char* pad) {
  Axis axis = {node->inputs[0]->dims[dim],
               node->outputs[0]->dims[dim],
               node->inputs[1]->dims[dim],
               thimble_int_attribute(node, stride, 1),
               thimble_int_attribute(node, dilation, 1),
               thimble_int_attribute(node, pad, 0)};
  const char* padding = thimble_text_attribute(node, "padding", "explicit");
  if (strcmp(padding, "explicit") != 0) {
    const int64_t excess = (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1 - axis.input;
    axis.pad = excess > 0 ? (excess + (strcmp(padding, "same_lower") == 0)) / 2 : 0;
  }
  return axis;
}

static const char* prepare(void* state, const thimble_node* node, size_t count, void** plan) {
  (void)state, (void)count;
  Layer* layer = malloc(sizeof(Layer));
  if (layer == NULL) return "out of memory";
  const thimble_operand* input = node->inputs[0];
  const Axis one = {1, 1, 1, 1, 1, 0};
  layer->node = node;
  layer->in_channels = input->dims[input->rank - 1];
  layer->out_channels = node->inputs[1]->dims[0];
  layer->batch = is_conv(node) ? input->dims[0] : thimble_element_count(node->outputs[0]) / layer->out_channels;
  layer->y = is_conv(node) ? conv_axis(node, 1, "stride_y", "dilation_y", "pad_top") : one;
  layer->x = is_conv(node) ? conv_axis(node, 2, "stride_x", "dilation_x", "pad_left") : one;
  layer->groups = thimble_int_attribute(node, "groups", 1);
  layer->min = (float)thimble_real_attribute(node, "min", 0);
  layer->max = (float)thimble_real_attribute(node, "max", 0);
  *plan = layer;
  return NULL;
}

/* The input is [N, H, W, C], and the weights are [outputs, KH, KW, C / groups]. */
static float weighted_sum(const Layer* layer, int64_t image, int64_t out_y, int64_t out_x, int64_t channel) {
  const int64_t depth = layer->in_channels / layer->groups;
  const int64_t group = channel / (layer->out_channels / layer->groups);
  const float* input = layer->node->inputs[0]->data;
  const float* weights = layer->node->inputs[1]->data;
  float sum = 0;
  for (int64_t tap = 0; tap < layer->y.taps * layer->x.taps; ++tap) {
    const int64_t y = out_y * layer->y.stride + tap / layer->x.taps * layer->y.dilation - layer->y.pad;
    const int64_t x = out_x * layer->x.stride + tap % layer->x.taps * layer->x.dilation - layer->x.pad;
    if (y < 0 || y >= layer->y.input || x < 0 || x >= layer->x.input) continue;
    const float* pixel =
        input + ((image * layer->y.input + y) * layer->x.input + x) * layer->in_channels + group * depth;
    const float* filter = weights + (channel * layer->y.taps * layer->x.taps + tap) * depth;
    for (int64_t k = 0; k < depth; ++k) sum += pixel[k] * filter[k];
  }
  return sum;
}

static void run_row(void* user, int32_t row, int32_t thread) {
  (void)thread;
  const Layer* layer = user;
  const float* bias = layer->node->input_count > 2 ? layer->node->inputs[2]->data : NULL;
  float* output = (float*)layer->node->outputs[0]->data + row * layer->x.output * layer->out_channels;
  for (int64_t x = 0; x < layer->x.output; ++x) {
    for (int64_t channel = 0; channel < layer->out_channels; ++channel) {
      const float sum = weighted_sum(layer, row / layer->y.output, row % layer->y.output, x, channel) +
                        (bias != NULL ? bias[channel] : 0);
      *output++ = sum < layer->min ? layer->min : sum > layer->max ? layer->max : sum;
    }
  }
}

static const char* run(void* state, void* plan, const thimble_node* node, size_t count,
                       const thimble_context* context) {
  (void)state, (void)node, (void)count;
  const Layer* layer = plan;
  context->parallel(context, (int32_t)(layer->batch * layer->y.output), run_row, plan);
  return NULL;
}

static void release(void* state, void* plan) {
  (void)state;
  free(plan);
}

const thimble_backend* thimble_backend_entry(void) {
  static const thimble_backend table = {
      .major = THIMBLE_BACKEND_MAJOR,
      .minor = THIMBLE_BACKEND_MINOR,
      .name = "Sample",
      .summary = "an example, for float convolutions and fully connected layers",
      .devices = devices,
      .refusal = refusal,
      .prepare = prepare,
      .run = run,
      .release = release,
  };
  return &table;
}
