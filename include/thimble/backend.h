/* Plug-in backends. A plug-in is a shared library named VENDOR_NAME_backend.so (or .dll) that exports
 * thimble_backend_entry. It need not link to Thimble.
 *
 * Calls with one `state` never overlap, but sessions on other threads may make theirs at the same time. */
#ifndef THIMBLE_BACKEND_H
#define THIMBLE_BACKEND_H

#include "node.h"

/* Thimble loads a plug-in of its own major version whose minor one is no higher than its own. */
#define THIMBLE_BACKEND_MAJOR 1
#define THIMBLE_BACKEND_MINOR 0

#ifdef __cplusplus
extern "C" {
#endif

/* Only `name`, `refusal` and `run` are required. A minor version adds fields at the end. */
typedef struct thimble_backend {
  uint32_t major;   /* THIMBLE_BACKEND_MAJOR */
  uint32_t minor;   /* THIMBLE_BACKEND_MINOR */
  const char* name; /* as users list it: no commas */
  const char* summary;
  /* Nonzero to be given each unbroken run of the nodes that it took in one call, rather than one node a call. What only
   * passes between them is_inner, and is the backend's to hold, on its device or not at all. */
  int32_t takes_runs;
  /* Bit N is set if it can read weights in thimble_layout N. Those in any other are made plain for it, once a model. */
  uint32_t layouts;

  /* A line for each device, for `thimble backends`; NULL or "" if there is none. */
  const char* (*devices)(void);
  /* Makes one session's state. A message says why there is no device, and the session goes on to its next backend. The
   * options last only for the call. */
  const char* (*open)(const thimble_session_options* options, void** state);
  void (*close)(void* state);

  /* NULL to take the node, at every shape; otherwise why not. Only types, quantization and attributes are known, and
   * the shapes and data of constants, though not the data of weights that would have to be made plain. Thimble has not
   * checked the node yet, and will before `prepare`. */
  const char* (*refusal)(void* state, const thimble_node* node);
  /* Called whenever shapes have changed, with the nodes in running order. Constants have their data, and so have inputs
   * that decide a shape, such as a list of axes. One tensor is one operand, and all stay in place until `release`. */
  const char* (*prepare)(void* state, const thimble_node* nodes, size_t count, void** plan);
  /* When it returns, each output that is not inner must be whole in its `data`. */
  const char* (*run)(void* state, void* plan, const thimble_node* nodes, size_t count, const thimble_context* context);
  /* Follows each `prepare` that succeeded, before `close`. */
  void (*release)(void* state, void* plan);
} thimble_backend;

/* The table must last as long as the library. */
THIMBLE_ENTRY const thimble_backend* thimble_backend_entry(void);

#ifdef __cplusplus
}
#endif

#endif
