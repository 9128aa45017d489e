// Sums halves, for an emulated processor that lacks one of the features of the AVX2 kernels.

#include <algorithm>
#include <cstdio>
#include <strew/strew.hpp>
#include <vector>

int main() {
  constexpr int width = 16;
  const std::vector<strew::half> items(3 * width, strew::half(0.5F));
  std::vector<strew::half> sums(width);
  const int offsets[] = {0, 3};
  strew::segment_csr(strew::seq, strew::view(items, {3, width}), offsets, strew::view(sums, {1, width}));
  const bool is_right = std::all_of(sums.begin(), sums.end(), [](float sum) { return sum == 1.5F; });
  std::printf("%s sums on %s\n", is_right ? "right" : "wrong", strew::instruction_set());
}
