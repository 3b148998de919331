/* A call through the C ABI, timed as bench/topics/bindings.py says. Usage: call MODEL ELEMENTS */
#include <stdio.h>
#include <stdlib.h>
#include <thimble/thimble.h>
#include <time.h>

enum { kRounds = 200, kCalls = 1000, kAlignment = 64 };

static void check(thimble_status* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", thimble_status_message(status));
  exit(1);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double time_round(thimble_session* session, const thimble_tensor* input) {
  const double start = nanoseconds();
  float sum = 0;
  for (int call = 0; call < kCalls; ++call) {
    thimble_tensor output;
    check(thimble_session_set_input(session, 0, input));
    check(thimble_session_run(session));
    check(thimble_session_output(session, 0, &output));
    sum += *(const float*)output.data;
  }
  if (sum != 2 * kCalls) exit(1);
  return (nanoseconds() - start) / kCalls;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  thimble_model* model = NULL;
  thimble_session* session = NULL;
  check(thimble_model_open(arguments[1], NULL, &model));
  check(thimble_session_create(model, NULL, &session));
  const int64_t elements = atoll(arguments[2]);
  const size_t bytes = (size_t)elements * sizeof(float);
  float* ones = aligned_alloc(kAlignment, bytes);
  for (int64_t place = 0; place < elements; ++place) ones[place] = 1;
  const thimble_tensor input = {THIMBLE_FLOAT32, 1, &elements, ones, bytes};

  for (const double warm = nanoseconds() + 1e9; nanoseconds() < warm;) time_round(session, &input);
  double fastest = 1e18;
  for (int round = 0; round < kRounds; ++round) {
    const double each = time_round(session, &input);
    if (each < fastest) fastest = each;
  }
  printf("%.1f\n", fastest);
  return 0;
}
