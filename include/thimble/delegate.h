/* libthimble_delegate.so: Thimble as a TFLite delegate. It holds its own copy of Thimble, and needs no libthimble.
 *
 * One delegate may serve any number of interpreters, on any threads. It must outlast them. */
#ifndef THIMBLE_DELEGATE_H
#define THIMBLE_DELEGATE_H

#include "thimble/thimble.h"

#define THIMBLE_DELEGATE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* TFLite's own headers define it. */
struct TfLiteDelegate;

/* Zero it, and set struct_size to its sizeof. The text is copied. */
typedef struct thimble_delegate_options {
  size_t struct_size;
  const char* backends;     /* names in order of preference, with commas between; NULL for "cpu" */
  int32_t threads;          /* 0 for as many as the interpreter has */
  const char* backend_path; /* these four are as in thimble_session_options */
  const char* cache_dir;
  int32_t fp16;
  int32_t tuning;
  int32_t no_fallback;      /* nonzero makes it an error that `backends` cannot run a node */
  int32_t profile;          /* nonzero logs each step's time when an interpreter is destroyed */
  const char* plot_path;    /* a file for the optimized graph, in Graphviz's language; NULL for none */
  thimble_log_callback log; /* NULL for warnings on standard error */
  void* log_user;
} thimble_delegate_options;

/* For Interpreter::ModifyGraphWithDelegate. `options` may be NULL. On failure, logs why and returns NULL. */
THIMBLE_DELEGATE_API struct TfLiteDelegate* thimble_delegate_create(const thimble_delegate_options* options);
/* NULL is allowed. */
THIMBLE_DELEGATE_API void thimble_delegate_free(struct TfLiteDelegate* delegate);

#ifdef __cplusplus
}
#endif

#endif
