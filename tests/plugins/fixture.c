/* A plug-in that is right but for what its definitions say. It negates floats, and its summary lists its calls. */
#include <string.h>
#include <thimble/backend.h>

#ifndef NAME
#define NAME "First"
#endif
#ifndef MAJOR
#define MAJOR THIMBLE_BACKEND_MAJOR
#endif
#ifndef MINOR
#define MINOR THIMBLE_BACKEND_MINOR
#endif
#ifndef OPEN_RESULT
#define OPEN_RESULT NULL
#endif
#ifndef PREPARE_RESULT
#define PREPARE_RESULT NULL
#endif
#ifndef RUN_RESULT
#define RUN_RESULT NULL
#endif
#ifndef SIGN
#define SIGN (-1)
#endif
#ifndef RUN
#define RUN run
#endif
#ifndef TABLE
#define TABLE &table
#endif
#ifndef ENTRY
#define ENTRY thimble_backend_entry
#endif

/* A letter for each call. */
static char calls[256];

static void note(char letter) {
  if (strlen(calls) + 1 < sizeof(calls)) calls[strlen(calls)] = letter;
}

static const char* open_state(const thimble_session_options* options, void** state) {
  note(options->fp16 != 0 ? 'O' : 'o');
  *state = calls;
  return OPEN_RESULT;
}

static void close_state(void* state) { note(state == calls ? 'c' : '!'); }

static const char* refusal(void* state, const thimble_node* node) {
  (void)state;
  const char* function = node->custom_op != NULL ? node->custom_op : thimble_text_attribute(node, "function", "");
  const thimble_operand* input = node->inputs[0];
  return strcmp(function, "negate") == 0 && input->type == THIMBLE_FLOAT32 && input->rank == -1 ? NULL
                                                                                                : "it only negates";
}

static const char* prepare(void* state, const thimble_node* nodes, size_t count, void** plan) {
  (void)state, (void)nodes;
  note((char)('0' + count));
  *plan = calls;
  return PREPARE_RESULT;
}

const char* run(void* state, void* plan, const thimble_node* node, size_t count, const thimble_context* context) {
  (void)state, (void)plan, (void)count, (void)context;
  note('r');
  for (int64_t index = 0; index < thimble_element_count(node->outputs[0]); ++index) {
    ((float*)node->outputs[0]->data)[index] = SIGN * ((const float*)node->inputs[0]->data)[index];
  }
  return RUN_RESULT;
}

static void release(void* state, void* plan) { note(state == plan ? 'x' : '!'); }

const thimble_backend table = {.major = MAJOR,
                               .minor = MINOR,
                               .name = NAME,
                               .summary = calls,
                               .open = open_state,
                               .close = close_state,
                               .refusal = refusal,
                               .prepare = prepare,
                               .run = RUN,
                               .release = release};

THIMBLE_ENTRY const thimble_backend* ENTRY(void) { return TABLE; }

#ifdef NEEDS_ARM_NN
/* armnn::IBackendInternal's destructor. */
void _ZN5armnn16IBackendInternalD2Ev(void);
THIMBLE_ENTRY void GetVersion(void) { _ZN5armnn16IBackendInternalD2Ev(); }
#endif
