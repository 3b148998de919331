/* Stands in for a 32-bit .NET on Windows, which is not to be had: it finds functions by their plain names, calls them
 * as cdecl, and passes the layouts that the C# library has on 32-bit Mono. It adds one to 41 in the working folder. */
#include <stdio.h>
#include <thimble/thimble.h>
#include <windows.h>

_Static_assert(sizeof(thimble_tensor) == 20, "five words");
_Static_assert(offsetof(thimble_session_options, memory_limit) == 32,
               "Windows pads before a 64-bit field; Linux would not");

#define CALL(name, ...) ((__typeof__(name)*)(void*)GetProcAddress(library, #name))(__VA_ARGS__)

int main(void) {
  const HMODULE library = LoadLibraryW(L"模型 é\\thimble.dll");
  if (library == NULL) return 1;
  const int64_t dims[] = {1};
  const float x = 41;
  const thimble_tensor input = {THIMBLE_FLOAT32, 1, dims, &x, sizeof(x)};
  const thimble_session_options options = {.struct_size = sizeof(options), .memory_limit = (1ULL << 32) + 1};
  thimble_model* model = NULL;
  thimble_session* session = NULL;
  thimble_tensor output;
  if (CALL(thimble_model_open, "模型 é\\add_one.thimble", NULL, &model) ||
      CALL(thimble_session_create, model, &options, &session) || CALL(thimble_session_set_input, session, 0, &input) ||
      CALL(thimble_session_run, session) || CALL(thimble_session_output, session, 0, &output)) {
    return 2;
  }
  printf("%g in code page %u\n", *(const float*)output.data, GetACP());
  return 0;
}
