/* The C interface from C: its version, groups by lengths, and a status for each kind of mistake. */
#include <stdio.h>
#include <strew_c.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, const char* text) {
  if (!holds) fprintf(stderr, "failed: %s; the last error was: %s\n", text, strew_last_error());
  failures += !holds;
}

#define EXPECT(condition) expect(condition, #condition)

int main(void) {
  float values[] = {1, 10, 2, 20, 3, 30};
  int64_t lengths[] = {2, 0, 1};
  int64_t bad_index[] = {0, 3, 1};
  float sums[] = {7, 7, 7, 7, 7, 7};
  const float expected[] = {3, 30, 0, 0, 3, 30};

  struct strew_reduce_call call = {.reducer = strew_sum};
  call.items.values = (struct strew_array){values, strew_float32, 2, {3, 2}, {2, 1}};
  call.groups.grouping = strew_by_lengths;
  call.groups.ids = (struct strew_array){lengths, strew_int64, 1, {3}, {1}};
  call.out.at[0] = (struct strew_array){sums, strew_float32, 2, {3, 2}, {2, 1}};

  EXPECT(strew_c_version() == STREW_C_VERSION);
  EXPECT(strew_version() >= 100);
  EXPECT(strew_reduce(&call) == strew_ok);
  EXPECT(strew_synchronize(&call.how) == strew_ok);
  EXPECT(memcmp(sums, expected, sizeof sums) == 0);

  struct strew_reduce_call wrong = call;
  wrong.groups.grouping = strew_by_index;
  wrong.groups.ids.data = bad_index;
  EXPECT(strew_reduce(&wrong) == strew_bad_index);

  wrong = call;
  wrong.out.at[0].extents[1] = 1;
  EXPECT(strew_reduce(&wrong) == strew_bad_shape);

  wrong = call;
  wrong.reducer = strew_mean;
  EXPECT(strew_reduce(&wrong) == strew_failed);
  EXPECT(strstr(strew_last_error(), "STREW_C_KERNELS") != NULL);

  wrong = call;
  wrong.how.policy = strew_cuda;
  EXPECT(!strew_has_cuda());
  EXPECT(strew_reduce(&wrong) == strew_failed);
  EXPECT(strstr(strew_last_error(), "no CUDA") != NULL);
  return failures != 0;
}
