// Links the models in, as THIMBLE_MODEL(index, name, bytes, hash) lists them. Each is the file INDEX.thimble, and its
// hash has this file compiled again when it changes.
#include "package/embedded.h"

#if defined(__APPLE__)
#define THIMBLE_SECTION "__TEXT,__const"
#elif defined(_WIN32)
#define THIMBLE_SECTION ".rdata,\"dr\""
#else
#define THIMBLE_SECTION ".rodata.models,\"a\""
#endif

#define THIMBLE_MODEL(index, name, size, hash)                                                                      \
  __asm__(".section " THIMBLE_SECTION "\n.balign 64\nembedded_" #index ":\n.incbin \"" #index ".thimble\"\n.text"); \
  extern "C" [[gnu::visibility("hidden")]] const char kModel##index[] __asm__("embedded_" #index);
#include "embedded_models.def"
#undef THIMBLE_MODEL

const void* thimble_embedded_model(const char* name, size_t* bytes) {
  if (name == nullptr || bytes == nullptr) return nullptr;
#define THIMBLE_MODEL(index, known, size, hash) \
  if (__builtin_strcmp(name, known) == 0) {     \
    *bytes = size;                              \
    return kModel##index;                       \
  }
#include "embedded_models.def"
#undef THIMBLE_MODEL
  return nullptr;
}
