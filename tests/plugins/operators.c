/* Custom operators for the tests of each format in tests/frameworks. */
#include <stdio.h>
#include <string.h>
#include <thimble/custom.h>

/* Affine(x): x * scale + shift. */
static const char* affine(const thimble_node* node, const thimble_context* context, void* user) {
  (void)context, (void)user;
  const float scale = (float)thimble_real_attribute(node, "scale", 1);
  const float shift = (float)thimble_real_attribute(node, "shift", 0);
  for (int64_t index = 0; index < thimble_element_count(node->inputs[0]); ++index) {
    ((float*)node->outputs[0]->data)[index] = ((const float*)node->inputs[0]->data)[index] * scale + shift;
  }
  return NULL;
}

/* On 8 bits it only requantizes. */
static const char* requantize(const thimble_node* node, const thimble_context* context, void* user) {
  (void)context, (void)user;
  const thimble_operand* x = node->inputs[0];
  const thimble_operand* y = node->outputs[0];
  if (x->scale_count != 1 || y->scale_count != 1) return "it needs one scale";
  for (int64_t index = 0; index < thimble_element_count(x); ++index) {
    const float real = (float)(((const int8_t*)x->data)[index] - x->zero_points[0]) * x->scales[0];
    ((int8_t*)y->data)[index] = (int8_t)((int)(real / y->scales[0]) + y->zero_points[0]);
  }
  return NULL;
}

/* Positives(x): the elements above 0, and their int64 places. */
static int64_t find_positives(const thimble_node* node, float* values, int64_t* places) {
  const float* x = node->inputs[0]->data;
  int64_t count = 0;
  for (int64_t index = 0; index < thimble_element_count(node->inputs[0]); ++index) {
    if (x[index] > 0 && values != NULL) values[count] = x[index], places[count] = index;
    count += x[index] > 0;
  }
  return count;
}

static const char* positives_shape(const thimble_node* node, void* user) {
  (void)user;
  node->outputs[1]->type = THIMBLE_INT64;
  if (node->inputs[0]->type != THIMBLE_FLOAT32) return "it takes float32";
  node->outputs[0]->rank = node->outputs[1]->rank = 1;
  node->outputs[0]->dims[0] = node->outputs[1]->dims[0] = find_positives(node, NULL, NULL);
  return NULL;
}

static const char* positives(const thimble_node* node, const thimble_context* context, void* user) {
  (void)context, (void)user;
  find_positives(node, node->outputs[0]->data, node->outputs[1]->data);
  return NULL;
}

/* Describe(...): uint8 text, with a word for each input's size and one for each attribute. */
enum { kTextSize = 1000 };
#define APPEND(text, ...) snprintf((text) + strlen(text), kTextSize - strlen(text), __VA_ARGS__)

static void append_value(char* text, const thimble_tensor* value) {
  const size_t count = value->bytes / (value->type == THIMBLE_STRING ? sizeof(thimble_string) : 8);
  APPEND(text, "%s", value->rank == 0 ? "" : "[");
  if (value->type != THIMBLE_INT64 && value->type != THIMBLE_FLOAT64 && value->type != THIMBLE_STRING) {
    APPEND(text, "%zubytes", value->bytes);
  }
  for (size_t index = 0; index < count; ++index) {
    const char* comma = index == 0 ? "" : ",";
    if (value->type == THIMBLE_INT64) APPEND(text, "%s%lld", comma, (long long)((const int64_t*)value->data)[index]);
    if (value->type == THIMBLE_FLOAT64) APPEND(text, "%s%.2f", comma, ((const double*)value->data)[index]);
    if (value->type == THIMBLE_STRING) APPEND(text, "%s'%s'", comma, ((const thimble_string*)value->data)[index].data);
  }
  APPEND(text, "%s", value->rank == 0 ? " " : "] ");
}

static const char* describe_shape(const thimble_node* node, void* user) {
  (void)user;
  node->outputs[0]->type = THIMBLE_UINT8;
  node->outputs[0]->rank = 1;
  node->outputs[0]->dims[0] = kTextSize;
  return NULL;
}

static const char* describe(const thimble_node* node, const thimble_context* context, void* user) {
  (void)user;
  char* text = context->scratch(context, kTextSize);
  if (text == NULL) return "out of memory";
  for (size_t index = 0; index < node->input_count; ++index) {
    const thimble_operand* input = node->inputs[index];
    APPEND(text, "input%zu=%d ", index, input != NULL ? (int)thimble_element_count(input) : -1);
  }
  for (size_t index = 0; index < node->attribute_count; ++index) {
    APPEND(text, "%s=", node->attributes[index].name);
    append_value(text, &node->attributes[index].value);
  }
  memcpy(node->outputs[0]->data, text, kTextSize);
  return NULL;
}

const thimble_operator* thimble_custom_operators(size_t* count) {
  static const thimble_kernel kernels[] = {{THIMBLE_FLOAT32, affine, NULL},
                                           {THIMBLE_INT8, requantize, NULL},
                                           {THIMBLE_FLOAT32, positives, NULL},
                                           {THIMBLE_FLOAT32, describe, NULL}};
  static const thimble_operator operators[] = {
      {.struct_size = sizeof(thimble_operator),
       .names = "Affine,local.Affine,test::affine",
       .kernels = kernels,
       .kernel_count = 2,
       .arguments = "x,scale,shift"},
      {.struct_size = sizeof(thimble_operator),
       .names = "Positives,local.Positives,test::positives",
       .shape = positives_shape,
       .kernels = kernels + 2,
       .kernel_count = 1,
       .outputs = "values,places",
       .is_dynamic = 1},
      {.struct_size = sizeof(thimble_operator),
       .names = "Describe,local.Describe,test::describe",
       .shape = describe_shape,
       .kernels = kernels + 3,
       .kernel_count = 1},
  };
  *count = sizeof(operators) / sizeof(operators[0]);
  return operators;
}
