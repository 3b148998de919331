/* Custom operators: a shape function and kernels of your own, for an operator that a model's file names.
 * Give a table of them in thimble_model_options. Sessions on several threads may call them at once. */
#ifndef THIMBLE_CUSTOM_H
#define THIMBLE_CUSTOM_H

#include "node.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct thimble_kernel {
  thimble_type type; /* of the node's first input; or, if it has none, of its first output */
  /* Writes every element of the outputs. It is not called if they are all empty. */
  const char* (*run)(const thimble_node* node, const thimble_context* context, void* user);
  void* user;
} thimble_kernel;

struct thimble_operator {
  size_t struct_size;
  /* With commas between, as the message about an unsupported operator spells them: "Scale" in TFLite and TensorFlow,
   * "com.example.Scale" in ONNX, "example::scale" in PyTorch. */
  const char* names;
  /* Sets each output's type, and then its rank and dims; they start as the first input's. It checks whatever the
   * kernels rely on. Only constants have data. NULL leaves the outputs as they start. While a model with open
   * dimensions is compiled it is also called on made-up ones, which it is free to refuse. */
  const char* (*shape)(const thimble_node* node, void* user);
  void* user;
  const thimble_kernel* kernels;
  size_t kernel_count;
  /* If there are several, the outputs' names, with commas between. For TensorFlow, they are those of REGISTER_OP. */
  const char* outputs;
  /* The names of all its arguments in PyTorch, with commas between. TorchScript files lack them, so without these an
   * attribute there is named by its position, from "0". */
  const char* arguments;
  /* Nonzero if shapes depend on the inputs' values. The shape function is then called at each run, with all the data.
   */
  int32_t is_dynamic;
};

/* What a library for `thimble --custom-ops` exports: a table that lasts as long as the library. */
THIMBLE_ENTRY const thimble_operator* thimble_custom_operators(size_t* count);

#ifdef __cplusplus
}
#endif

#endif
