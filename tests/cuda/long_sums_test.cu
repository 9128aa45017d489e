// Sums of floats stay within 1e-4 in each kernel that adds. Equal terms round the worst, and come from views of one
// number. A large first term shows a chain of a few thousand additions, each of which it swallows.

#include <utility>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

class long_sums_on_a_device : public device_test {
 protected:
  static constexpr float tiny = 5e-8F;

  static strew::view<float> repeated(const buffer<float>& term, const shape& extents) {
    return strew::view(term.data(), extents, shape(extents.size(), 0));
  }

  static buffer<float> one_then_tiny(std::int64_t count) {
    floats terms(to_size(count), tiny);
    terms[0] = 1;
    return place(terms);
  }
  static double sum_of_one_then_tiny(std::int64_t count) { return 1 + static_cast<double>(count - 1) * tiny; }

  static void expect_sums(const buffer<float>& out, double expected) {
    for (const float sum : out.read()) EXPECT_NEAR(sum / expected, 1, 1e-4);
  }
};

TEST_F(long_sums_on_a_device, of_narrow_and_wide_rows_and_their_carries) {
  constexpr std::int64_t n = 1 << 18;
  const auto terms = one_then_tiny(n);
  for (const std::int64_t width : {1, 8}) {
    const auto out = place(floats(to_size(width)));
    strew::reduce(strew::cuda::par, strew::view(terms.data(), shape{n, width}, shape{1, 0}), strew::by_size(n),
                  out.view({1, width}));
    expect_sums(out, sum_of_one_then_tiny(n));
  }
}

TEST_F(long_sums_on_a_device, of_dot) {
  const auto out = place(floats(1));
  const auto tenth = place(floats{0.1F});
  const auto row = repeated(tenth, {1, 1 << 22});
  strew::dot(strew::cuda::par, row, row, out.view());
  expect_sums(out, 0.01 * (1 << 22));

  // In packs and column by column, with a last stretch that is short.
  for (const std::int64_t width : {300'004, 300'001}) {
    const auto terms = one_then_tiny(width);
    const auto ones = place(floats(to_size(width), 1));
    strew::dot(strew::cuda::par, terms.view({1, width}), ones.view({1, width}), out.view());
    expect_sums(out, sum_of_one_then_tiny(width));
  }
}

TEST_F(long_sums_on_a_device, of_the_gradients_of_weighted_scatter) {
  const auto one = place(floats{1});
  const auto id = place(ints{0});
  const auto differentiate = [&](const buffer<float>& upstream, std::int64_t sets, std::int64_t width) {
    auto gradients = std::pair(place(floats(to_size(width))), place(floats(to_size(sets))));
    strew::weighted_scatter_backward(strew::cuda::par, repeated(one, {1, width}), repeated(one, {sets, 1}),
                                     strew::by_sorted_index(id.view()), strew::none, upstream.view({sets, 1, width}),
                                     gradients.first.view({1, width}), gradients.second.view({sets, 1}));
    return gradients;
  };
  constexpr std::int64_t sets = 5000;
  expect_sums(differentiate(one_then_tiny(sets), sets, 1).first, sum_of_one_then_tiny(sets));
  expect_sums(differentiate(place(floats(sets * 4, 0.5F)), sets, 4).first, 0.5 * sets);
  constexpr std::int64_t width = 300'000;
  expect_sums(differentiate(one_then_tiny(width), 1, width).second, sum_of_one_then_tiny(width));
}

}  // namespace
}  // namespace strew_test
