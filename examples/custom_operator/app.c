/* Runs a model that uses the operator in repeat.c. */
#include <stdio.h>
#include <stdlib.h>
#include <thimble/custom.h>

static void check(thimble_status* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", thimble_status_message(status));
  thimble_status_free(status);
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s repeat.onnx\n", argv[0]);
    return 2;
  }
  thimble_model_options options = {.struct_size = sizeof(options)};
  options.operators = thimble_custom_operators(&options.operator_count);
  thimble_model* model = NULL;
  thimble_session* session = NULL;
  check(thimble_model_open(argv[1], &options, &model));
  check(thimble_session_create(model, NULL, &session));

  const float values[] = {1, -2};
  const int64_t dims[] = {2};
  const thimble_tensor input = {THIMBLE_FLOAT32, 1, dims, values, sizeof(values)};
  thimble_tensor output;
  check(thimble_session_set_input(session, 0, &input));
  check(thimble_session_run(session));
  check(thimble_session_output(session, 0, &output));
  for (int64_t index = 0; index < output.dims[0]; ++index) printf("%g ", ((const float*)output.data)[index]);
  puts("");

  thimble_session_free(session);
  thimble_model_free(model);
  return 0;
}
