/* A node of a model, as custom operators (custom.h) and plug-in backends (backend.h) see it. Nothing here needs
 * linking.
 *
 * A function that Thimble calls returns NULL on success, and otherwise a message, which Thimble copies at once. */
#ifndef THIMBLE_NODE_H
#define THIMBLE_NODE_H

#include "thimble.h"

/* Marks the one function that a loadable library exports. */
#ifdef _WIN32
#define THIMBLE_ENTRY __declspec(dllexport)
#else
#define THIMBLE_ENTRY __attribute__((visibility("default")))
#endif

#define THIMBLE_MAX_RANK 8

#ifdef __cplusplus
extern "C" {
#endif

/* How weights [outputs, ...] lie in memory, where `depth` is the number that one output has. Panels are padded with
 * zero bytes. Only a backend that lists a layout is given it. */
typedef enum thimble_layout {
  THIMBLE_LAYOUT_PLAIN = 0,      /* row-major */
  THIMBLE_LAYOUT_PANELS = 1,     /* float32, as [ceil(outputs / 16), depth, 16] */
  THIMBLE_LAYOUT_BYTE_PANELS = 2 /* int8, as [ceil(outputs / 16), depth / 4, 16, 4] */
} thimble_layout;

/* An input or output. It only grows. */
typedef struct thimble_operand {
  thimble_type type;
  int32_t rank; /* -1 where the shape is not known yet */
  int64_t dims[THIMBLE_MAX_RANK];
  void* data; /* NULL where the elements are not known yet. It may move between runs. Never write to an input's */
  int32_t is_constant;
  /* real = scale * (stored - zero_point). There are no scales if it is not quantized, and otherwise one, or one for
   * each index along scale_axis. */
  int32_t scale_count;
  int32_t scale_axis;
  const float* scales;
  const int32_t* zero_points;
  /* The rest are for backends. */
  thimble_layout layout;
  int32_t is_inner;                   /* it only passes between the nodes of one call, and has no data */
  const struct thimble_operand* base; /* if not NULL, it is that operand's memory under another shape or type */
} thimble_operand;

/* Integers and bools are int64, reals are float64, and a list has rank 1. Each string has a NUL after it. */
typedef struct thimble_attribute {
  const char* name;
  thimble_tensor value;
} thimble_attribute;

typedef struct thimble_node {
  const char* op;                 /* one of Thimble's operators, such as "Conv"; or "Custom" */
  const char* custom_op;          /* for "Custom", its name in the model's file; otherwise NULL */
  const char* name;               /* the node's own */
  thimble_operand* const* inputs; /* NULL where an optional one is left out. Those at the end are not counted */
  size_t input_count;
  thimble_operand* const* outputs;
  size_t output_count;
  const thimble_attribute* attributes;
  size_t attribute_count;
  const uint32_t* words; /* the attributes of one of Thimble's operators, as a .thimble file stores them */
  size_t word_count;
} thimble_node;

/* What a kernel may ask for while it runs, on the thread that it was called on. It only grows. */
typedef struct thimble_context thimble_context;
struct thimble_context {
  int32_t threads;
  /* Does tasks [0, count) on the session's threads, and waits for them. No two at once have the same `thread`. */
  void (*parallel)(const thimble_context* context, int32_t count,
                   void (*work)(void* user, int32_t task, int32_t thread), void* user);
  /* Zeroed memory on a 16-byte boundary, which lasts until the kernel returns. NULL if there is none to be had. */
  void* (*scratch)(const thimble_context* context, size_t bytes);
  /* Likewise, for the bytes of strings that the kernel outputs. */
  char* (*string_bytes)(const thimble_context* context, size_t bytes);
};

static inline int64_t thimble_element_count(const thimble_operand* operand) {
  int64_t count = 1;
  for (int32_t axis = 0; axis < operand->rank; ++axis) count *= operand->dims[axis];
  return count;
}

static inline int thimble_is_same_text(const char* a, const char* b) {
  while (*a != '\0' && *a == *b) ++a, ++b;
  return *a == *b;
}

/* NULL if the node has none of that name. */
static inline const thimble_tensor* thimble_find_attribute(const thimble_node* node, const char* name) {
  for (size_t index = 0; index < node->attribute_count; ++index) {
    if (thimble_is_same_text(node->attributes[index].name, name)) return &node->attributes[index].value;
  }
  return NULL;
}

/* Each of these three gives `fallback` unless the attribute is one value of its kind. An integer counts as a real. */
static inline int64_t thimble_int_attribute(const thimble_node* node, const char* name, int64_t fallback) {
  const thimble_tensor* value = thimble_find_attribute(node, name);
  return value != NULL && value->rank == 0 && value->type == THIMBLE_INT64 ? *(const int64_t*)value->data : fallback;
}

static inline double thimble_real_attribute(const thimble_node* node, const char* name, double fallback) {
  const thimble_tensor* value = thimble_find_attribute(node, name);
  if (value == NULL || value->rank != 0) return fallback;
  if (value->type == THIMBLE_INT64) return (double)*(const int64_t*)value->data;
  return value->type == THIMBLE_FLOAT64 ? *(const double*)value->data : fallback;
}

static inline const char* thimble_text_attribute(const thimble_node* node, const char* name, const char* fallback) {
  const thimble_tensor* value = thimble_find_attribute(node, name);
  if (value == NULL || value->rank != 0 || value->type != THIMBLE_STRING) return fallback;
  return ((const thimble_string*)value->data)->data;
}

#ifdef __cplusplus
}
#endif

#endif
