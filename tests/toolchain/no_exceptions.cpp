#include <cstdio>

#include <strew/strew.hpp>

int main() {
  const int items[] = {1, 2, 4};
  int offsets[] = {0, 2, 3};
  int sums[2] = {};
  strew::segment_csr(strew::par, items, offsets, sums);
  std::fprintf(stderr, "sums %d %d\n", sums[0], sums[1]);

  offsets[2] = 77;
  strew::segment_csr(strew::par, items, offsets, sums);
}
