#include <vector>

#include <strew/strew.hpp>

int main() {
  const std::vector<int> items(300000, 1);
  const std::vector<int> offsets{0, 1, 300000};
  std::vector<int> sums(2);
  strew::segment_csr(strew::par.threads(2), items, offsets, sums);
  return sums == std::vector<int>{1, 299999} ? 0 : 1;
}
