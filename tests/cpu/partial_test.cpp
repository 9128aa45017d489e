// Partial results of very many batches, when scratch runs out, and beside the algorithms of the same names.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <new>
#include <numeric>
#include <vector>

#include "cpu/policies.hpp"

namespace strew_test {
namespace {

// Equal terms round the worst. The complex sum leaves the list without vector kernels, which would be slow to compile.
TEST(partial_results_on_the_cpu, keep_sums_accurate_over_any_number_of_batches_and_merges) {
  using complex = std::complex<float>;
  constexpr int batches = 50'000;
  const auto sums = strew::fuse(strew::sum{}, strew::if_empty(strew::sum{}, 7), strew::mean{}, strew::sqrt_n{},
                                strew::fuse(strew::weighted_mean{}, strew::weighted_sqrt_n{}), strew::variance{0},
                                strew::logsumexp{}, strew::sum<complex>{});
  const auto make = [&] {
    return strew::make_partial<float, float, float, float, float, float, float, float, float, complex>(strew::seq, {1},
                                                                                                       sums);
  };
  const std::vector<float> items{0.25F, 0.75F};
  const std::vector<float> weights{0.1F, 0.1F};
  const double n = 2.0 * batches;
  const double w = weights[0];
  const std::array<double, 9> expected{
      n * w / 2, n * w / 2,        w / 2,      std::sqrt(n) * w / 2,
      0.5,       std::sqrt(n) / 2, w * w / 16, std::log(batches * (std::exp(w / 4) + std::exp(3 * w / 4))),
      n * w / 2};

  auto one = make();
  auto accumulated = make();
  auto merged = make();
  strew::accumulate(strew::seq, strew::weighted(items, weights), strew::by_size(2), one);
  for (int k = 0; k < batches; ++k) {
    strew::accumulate(strew::seq, strew::weighted(items, weights), strew::by_size(2), accumulated);
    strew::merge(strew::seq, merged, one);
  }
  for (const auto* so_far : {&accumulated, &merged}) {
    std::array<float, 9> got{};
    std::vector<complex> total(1);
    const auto at = [&](int k) { return strew::view(got.data() + k, {1}); };
    strew::finish(strew::seq, *so_far, strew::outputs(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), total));
    got.back() = total[0].real();
    for (std::size_t k = 0; k < got.size(); ++k) EXPECT_NEAR(got[k] / expected[k], 1, 1e-6) << "output " << k;
  }
}

// States carry their units from float to double. Again, the complex sum spares the vector kernels.
TEST(partial_results_on_the_cpu, keep_huge_and_tiny_items_in_range) {
  using complex = std::complex<float>;
  const auto reducers = strew::fuse(strew::stddev{}, strew::weighted_sqrt_n{}, strew::sum<complex>{});
  for (const float scale : {1e-30F, 1e19F}) {
    auto so_far = strew::make_partial<float, float, float, complex>(strew::seq, {1}, reducers);
    const std::vector<float> weights(2, scale);
    for (const auto& batch : {std::vector<float>{1, 2}, std::vector<float>{4, 9}})
      strew::accumulate(strew::seq, strew::weighted(batch, weights), strew::by_size(2), so_far);
    std::vector<float> spread(1);
    std::vector<float> scaled(1);
    std::vector<complex> total(1);
    strew::finish(strew::seq, so_far, strew::outputs(spread, scaled, total));
    EXPECT_NEAR(spread[0] / scale, 3.559026, 1e-5);
    EXPECT_FLOAT_EQ(scaled[0], 8);
    EXPECT_FLOAT_EQ(total[0].real(), 16 * scale);
  }
}

TEST(partial_results_on_the_cpu, lose_nothing_without_memory) {
  const std::vector<float> low{1, 2};
  const std::vector<float> high{5, 6};
  const std::vector<int> ids{0, 1};
  auto so_far = strew::make_partial<float>(strew::seq, {2}, strew::max{});
  auto other = strew::make_partial<float>(strew::seq, {2}, strew::max{}, 2);
  strew::accumulate(strew::seq, low, strew::by_index(ids), so_far);
  strew::accumulate(strew::seq, high, strew::by_index(ids), other);

  const cpu_backend metered = cpu_backend::metered(2);
  const auto next_fails = [&] {
    metered.meter().failing_request = metered.meter().requests;
    return any_policy(metered);
  };
  EXPECT_THROW(strew::accumulate(next_fails(), high, strew::by_index(ids), so_far), std::bad_alloc);
  EXPECT_THROW(strew::merge(next_fails(), so_far, other), std::bad_alloc);
  EXPECT_THROW(strew::reset(next_fails(), so_far), std::bad_alloc);

  std::vector<float> out(2);
  strew::finish(strew::seq, so_far, out);
  EXPECT_EQ(out, low);
  EXPECT_EQ(so_far.next_position(), 2);
}

TEST(partial_results_on_the_cpu, do_not_clash_with_std_accumulate_and_std_merge) {
  using std::accumulate, std::merge, strew::accumulate, strew::merge;
  const std::vector<float> items{1, 2};
  const std::vector<int> ids{0, 0};
  auto so_far = strew::make_partial<float>(strew::seq, {1}, strew::max{});
  accumulate(strew::seq, items, strew::by_index(ids), so_far);
  merge(strew::seq, so_far, strew::make_partial<float>(strew::seq, {1}, strew::max{}));
  EXPECT_EQ(so_far.next_position(), 2);
  EXPECT_EQ(accumulate(items.begin(), items.end(), 4.0F, std::multiplies{}), 8);
}

}  // namespace
}  // namespace strew_test
