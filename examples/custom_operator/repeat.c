/* A custom operator in C: Repeat gives each element `times` times over, along the last axis. */
#include <thimble/custom.h>

static const char* repeat_shape(const thimble_node* node, void* user) {
  (void)user;
  if (node->input_count != 1 || node->inputs[0]->rank == 0) return "it takes one tensor that is not a scalar";
  const int64_t times = thimble_int_attribute(node, "times", 2);
  if (times < 1 || times > 1000) return "times must be from 1 to 1000";
  /* The output starts with the input's shape. */
  thimble_operand* output = node->outputs[0];
  output->type = node->inputs[0]->type;
  output->dims[output->rank - 1] *= times;
  return NULL;
}

static const char* repeat_float(const thimble_node* node, const thimble_context* context, void* user) {
  (void)context, (void)user;
  const float* input = node->inputs[0]->data;
  float* output = node->outputs[0]->data;
  const int64_t times = thimble_int_attribute(node, "times", 2);
  const int64_t count = thimble_element_count(node->outputs[0]);
  for (int64_t index = 0; index < count; ++index) output[index] = input[index / times];
  return NULL;
}

const thimble_operator* thimble_custom_operators(size_t* count) {
  static const thimble_kernel kernels[] = {{.type = THIMBLE_FLOAT32, .run = repeat_float}};
  static const thimble_operator operators[] = {{
      .struct_size = sizeof(thimble_operator),
      .names = "Repeat,com.example.Repeat,example::repeat",
      .shape = repeat_shape,
      .kernels = kernels,
      .kernel_count = 1,
      .arguments = "x,times",
  }};
  *count = 1;
  return operators;
}
