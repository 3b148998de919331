/* Usage: client MODEL ISA SIDE. Feeds each float input a ramp, with open dimensions of SIDE, and prints output 0. A
 * MODEL that starts with '@' is an embedded one. */
#include <stdio.h>
#include <stdlib.h>
#include <thimble/embedded.h>

static void check(thimble_status* status) {
  if (status == NULL) return;
  fprintf(stderr, "code %d: %s\n", (int)thimble_status_code(status), thimble_status_message(status));
  exit(1);
}

static thimble_model* open_model(const char* name) {
  thimble_model* model = NULL;
#ifndef FULL_LIBRARY
  size_t bytes = 0;
  const void* data = name[0] == '@' ? thimble_embedded_model(name + 1, &bytes) : NULL;
  if (data != NULL) check(thimble_model_open_memory(data, bytes, NULL, &model));
#endif
  if (model == NULL) check(thimble_model_open(name, NULL, &model));
  return model;
}

static void feed(const thimble_model* model, thimble_session* session, size_t index, int side) {
  thimble_tensor_info info = {.struct_size = sizeof(info)};
  check(thimble_model_input_info(model, index, &info));
  int64_t dims[8];
  size_t count = 1;
  for (int axis = 0; axis < info.rank; ++axis) {
    dims[axis] = info.dims[axis] < 0 ? side : info.dims[axis];
    count *= (size_t)dims[axis];
  }
  float* data = malloc(count * sizeof(float));
  for (size_t place = 0; place < count; ++place) data[place] = (float)(index + 1 + place % 7);
  const thimble_tensor tensor = {THIMBLE_FLOAT32, info.rank, dims, data, count * sizeof(float)};
  check(thimble_session_set_input(session, index, &tensor));
}

int main(int count, char** arguments) {
  if (count != 4) return 2;
  const thimble_model* model = open_model(arguments[1]);
  const thimble_session_options options = {.struct_size = sizeof(options), .max_isa = arguments[2]};
  thimble_session* session = NULL;
  check(thimble_session_create(model, &options, &session));
  for (size_t index = 0; index < thimble_model_input_count(model); ++index) {
    feed(model, session, index, atoi(arguments[3]));
  }
  check(thimble_session_run(session));
  thimble_tensor output;
  check(thimble_session_output(session, 0, &output));
  for (size_t place = 0; place < output.bytes / sizeof(float); ++place) {
    printf("%.9g\n", ((const float*)output.data)[place]);
  }
  return 0;
}
