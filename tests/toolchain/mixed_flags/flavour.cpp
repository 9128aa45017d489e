#include "flavour.hpp"

#include <strew/strew.hpp>

observations flavour::FLAVOUR() {
  const std::vector<float> ones(400'000, 1);
  const std::vector<int> offsets{0, 1000, 25'000};
  const auto items = strew::view(ones, {25'000, 16});
  const auto policy = strew::par.threads(2);

  std::vector<float> sums(32);
  strew::segment_csr(policy, items, offsets, strew::view(sums, {2, 16}));
  std::vector<int> detected(32);
  strew::segment_csr(policy, items, offsets, strew::view(detected, {2, 16}), openmp_detector{});
  return {sums, strew::instruction_set(), detected.back() != 0};
}
