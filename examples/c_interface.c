/* A sum by index, through the C interface. */
#include <stdio.h>
#include <strew_c.h>

int main(void) {
  float values[] = {1, 2, 3, 4};
  int64_t index[] = {2, 0, 2, 0};
  float sums[3];

  /* An array is its data, type, rank, extents and strides. */
  struct strew_reduce_call call = {.reducer = strew_sum};
  call.items.values = (struct strew_array){values, strew_float32, 1, {4}, {1}};
  call.groups.grouping = strew_by_index;
  call.groups.ids = (struct strew_array){index, strew_int64, 1, {4}, {1}};
  call.out.at[0] = (struct strew_array){sums, strew_float32, 1, {3}, {1}};

  if (strew_reduce(&call) != strew_ok) {
    fprintf(stderr, "%s\n", strew_last_error());
    return 1;
  }
  printf("%g %g %g\n", sums[0], sums[1], sums[2]); /* 6 0 4 */
  return 0;
}
