/* Thimble's C ABI.
 *
 * A model is immutable and may be shared between threads. A session holds the buffers and state for running one model;
 * use it from one thread at a time. Text is UTF-8. A call that can fail returns NULL on success and otherwise a status
 * that the caller frees; it then leaves its out-parameters alone.
 *
 * Structs that start with `struct_size` only grow: zero them and set that field to their sizeof. */
#ifndef THIMBLE_THIMBLE_H
#define THIMBLE_THIMBLE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(THIMBLE_EXPORTS)
#define THIMBLE_API __declspec(dllexport)
#elif defined(_WIN32)
#define THIMBLE_API
#else
#define THIMBLE_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "MAJOR.MINOR.PATCH". */
THIMBLE_API const char* thimble_version(void);

/* Errors */

typedef struct thimble_status thimble_status;

typedef enum thimble_code {
  THIMBLE_OK = 0,
  THIMBLE_INVALID_ARGUMENT = 1, /* a wrong call, or an input that the model cannot take */
  THIMBLE_INVALID_MODEL = 2,    /* a damaged or foreign file */
  THIMBLE_UNSUPPORTED = 3,      /* a valid model that needs what this library lacks */
  THIMBLE_IO_ERROR = 4,
  THIMBLE_OUT_OF_MEMORY = 5,
  THIMBLE_INTERNAL = 6,
  THIMBLE_CANCELLED = 7
} thimble_code;

THIMBLE_API thimble_code thimble_status_code(const thimble_status* status);
/* Valid until the status is freed. */
THIMBLE_API const char* thimble_status_message(const thimble_status* status);
THIMBLE_API void thimble_status_free(thimble_status* status);

/* Logging */

typedef enum thimble_log_level {
  THIMBLE_LOG_DEBUG = 0,
  THIMBLE_LOG_INFO = 1,
  THIMBLE_LOG_WARNING = 2
} thimble_log_level;

/* Called on the thread that made the call being logged. Without a callback Thimble prints nothing. */
typedef void (*thimble_log_callback)(void* user, thimble_log_level level, const char* message);

/* Tensors */

typedef enum thimble_type {
  THIMBLE_FLOAT32 = 0,
  THIMBLE_FLOAT16 = 1,
  THIMBLE_FLOAT64 = 2,
  THIMBLE_BFLOAT16 = 3,
  THIMBLE_INT8 = 4,
  THIMBLE_INT16 = 5,
  THIMBLE_INT32 = 6,
  THIMBLE_INT64 = 7,
  THIMBLE_UINT8 = 8,
  THIMBLE_UINT16 = 9,
  THIMBLE_UINT32 = 10,
  THIMBLE_UINT64 = 11,
  THIMBLE_BOOL = 12,      /* one byte, 0 or 1 */
  THIMBLE_COMPLEX64 = 13, /* two floats, real first */
  THIMBLE_STRING = 14     /* a thimble_string */
} thimble_type;

/* One element of a string tensor: any bytes, with no terminator. */
typedef struct thimble_string {
  const char* data;
  size_t size;
} thimble_string;

/* Such as "float32"; NULL if there is no such type. */
THIMBLE_API const char* thimble_type_name(thimble_type type);
/* Bytes in one element; 0 if there is no such type. */
THIMBLE_API size_t thimble_type_size(thimble_type type);

/* A view of dense, row-major data. */
typedef struct thimble_tensor {
  thimble_type type;
  int32_t rank;
  const int64_t* dims;
  const void* data; /* aligned for its element type */
  size_t bytes;
} thimble_tensor;

/* What a model says of an input or output. The pointers live as long as the model. */
typedef struct thimble_tensor_info {
  size_t struct_size;
  const char* name;
  thimble_type type;
  int32_t rank;        /* -1 if unknown */
  const int64_t* dims; /* as the file declares them, -1 where it leaves one open */
  float scale;         /* real = scale * (stored - zero_point); 0 unless quantized with one scale */
  int32_t zero_point;
  const char* const* aliases; /* its other names, such as a signature's for it, or its key in a dict */
  size_t alias_count;
} thimble_tensor_info;

/* Models */

typedef struct thimble_model thimble_model;
/* A custom operator; see custom.h. */
typedef struct thimble_operator thimble_operator;

typedef struct thimble_model_options {
  size_t struct_size;
  const char* signature;     /* NULL for the model's default */
  const char* const* inputs; /* tensors to feed, in this order; none for the model's own inputs */
  size_t input_count;
  const char* const* outputs; /* tensors to fetch, in this order; none for the model's own outputs */
  size_t output_count;
  thimble_log_callback log; /* also used by the model's sessions */
  void* log_user;
  const thimble_operator* operators; /* custom ones, which must outlast the model and its sessions */
  size_t operator_count;
} thimble_model_options;

/* The format is told from the content. `options` may be NULL. A .thimble file is mapped: replace it by renaming, and
 * never write into it while it is open. */
THIMBLE_API thimble_status* thimble_model_open(const char* path, const thimble_model_options* options,
                                               thimble_model** model);
/* `data` must stay unchanged until the model and its sessions are freed. A .thimble file that starts on a 16-byte
 * boundary is used in place; 64 is fastest. */
THIMBLE_API thimble_status* thimble_model_open_memory(const void* data, size_t bytes,
                                                      const thimble_model_options* options, thimble_model** model);
/* Sessions keep their model alive, so the order of freeing does not matter. NULL is allowed. */
THIMBLE_API void thimble_model_free(thimble_model* model);

THIMBLE_API size_t thimble_model_input_count(const thimble_model* model);
THIMBLE_API size_t thimble_model_output_count(const thimble_model* model);
THIMBLE_API thimble_status* thimble_model_input_info(const thimble_model* model, size_t index,
                                                     thimble_tensor_info* info);
THIMBLE_API thimble_status* thimble_model_output_info(const thimble_model* model, size_t index,
                                                      thimble_tensor_info* info);
/* By the tensor's name or, failing that, its name in the signature. */
THIMBLE_API thimble_status* thimble_model_find_input(const thimble_model* model, const char* name, size_t* index);
THIMBLE_API thimble_status* thimble_model_find_output(const thimble_model* model, const char* name, size_t* index);

/* Sessions */

typedef struct thimble_session thimble_session;

typedef struct thimble_session_options {
  size_t struct_size;
  const char* backends;     /* names in order of preference, with commas between; NULL for "cpu" */
  int32_t threads;          /* 0 for one */
  const char* max_isa;      /* the highest instruction set to use, such as "avx2"; NULL for THIMBLE_MAX_ISA or no cap */
  const char* backend_path; /* the one folder to look for plug-ins in; NULL for those that the build named */
  const char* cache_dir;    /* where a GPU backend keeps compiled programs and tuning; NULL for its default */
  int32_t fp16;             /* nonzero lets backends compute in 16-bit floats, which is faster and less precise */
  int32_t tuning;           /* 1 to 3 has a GPU backend time work-group sizes, with rising effort; 0 only reads them */
  uint64_t memory_limit;    /* the most bytes that the session may hold; 0 for no limit */
} thimble_session_options;

THIMBLE_API thimble_status* thimble_session_create(const thimble_model* model, const thimble_session_options* options,
                                                   thimble_session** session);
/* NULL is allowed. */
THIMBLE_API void thimble_session_free(thimble_session* session);

/* Lends the caller's buffer to the session, which reads it at each run until it is replaced. Giving new dimensions
 * resizes the input. One of this session's own outputs may be passed back in; it is copied. */
THIMBLE_API thimble_status* thimble_session_set_input(thimble_session* session, size_t index,
                                                      const thimble_tensor* tensor);
/* Has later runs write this output to the caller's buffer; they fail if it is too small. NULL undoes it. */
THIMBLE_API thimble_status* thimble_session_bind_output(thimble_session* session, size_t index, void* data,
                                                        size_t bytes);
/* Works out shapes and memory for the inputs' present dimensions, as the next run would. Afterwards
 * thimble_session_output gives the dimensions and size, with NULL data, of each output that does not depend on data. */
THIMBLE_API thimble_status* thimble_session_plan(thimble_session* session);
THIMBLE_API thimble_status* thimble_session_run(thimble_session* session);
/* The view is valid until the session next plans or runs. */
THIMBLE_API thimble_status* thimble_session_output(const thimble_session* session, size_t index,
                                                   thimble_tensor* tensor);
/* May be called from any thread. A run or plan that is under way soon fails with THIMBLE_CANCELLED; one that starts
 * later is unaffected. */
THIMBLE_API void thimble_session_cancel(thimble_session* session);
/* Returns variables and recurrent state to their first values. */
THIMBLE_API thimble_status* thimble_session_reset(thimble_session* session);

#ifdef __cplusplus
}
#endif

#endif
