#include "flavour.hpp"

#include <strew/strew.hpp>

observations flavour::FLAVOUR(float odd_one) {
  std::vector<float> values(400'000, 1);
  const std::vector<int> offsets{0, 1000, 25'000};
  const auto items = strew::view(values, {25'000, 16});
  const auto policy = strew::par.threads(2);
  observations seen{std::vector<float>(32), values, values, strew::instruction_set()};

  strew::segment_csr(policy, items, offsets, strew::view(seen.sums, {2, 16}));
  std::vector<int> detected(32);
  strew::segment_csr(policy, items, offsets, strew::view(detected, {2, 16}), openmp_detector{});
  seen.ran_under_openmp = detected.back() != 0;

  // At this width, both steps of each have kernels for AVX-512.
  strew::softmax(policy, items, strew::by_offsets(offsets), strew::view(seen.shares, {25'000, 16}));
  values[16] = odd_one;
  strew::reduce_backward(policy, items, strew::by_offsets(offsets), strew::none, strew::view(seen.sums, {2, 16}),
                         strew::view(seen.gradient, {25'000, 16}), strew::max{});
  return seen;
}
