/* Draws a seven and has the digits model read it, through the C ABI. */
#include <stdio.h>
#include <stdlib.h>
#include <thimble/thimble.h>

enum { kSide = 32 };

static void check(thimble_status* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", thimble_status_message(status));
  thimble_status_free(status);
  exit(1);
}

static void draw_seven(float picture[kSide][kSide]) {
  for (int y = 5; y < 27; ++y) {
    const int right = 25 - (y - 5) / 2;
    for (int x = y < 8 ? 8 : right - 4; x < right; ++x) picture[y][x] = 1;
  }
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s digits.tflite\n", argv[0]);
    return 2;
  }
  thimble_model* model = NULL;
  thimble_session* session = NULL;
  check(thimble_model_open(argv[1], NULL, &model));
  check(thimble_session_create(model, NULL, &session));

  float picture[kSide][kSide] = {{0}};
  draw_seven(picture);
  const int64_t dims[] = {1, kSide, kSide, 1};
  const thimble_tensor input = {THIMBLE_FLOAT32, 4, dims, picture, sizeof(picture)};
  float probabilities[10] = {0};
  check(thimble_session_set_input(session, 0, &input));
  check(thimble_session_bind_output(session, 0, probabilities, sizeof(probabilities)));
  check(thimble_session_run(session));

  int best = 0;
  for (int digit = 1; digit < 10; ++digit) {
    if (probabilities[digit] > probabilities[best]) best = digit;
  }
  printf("%d (%.0f%%)\n", best, 100 * probabilities[best]);

  thimble_session_free(session);
  thimble_model_free(model);
  return 0;
}
