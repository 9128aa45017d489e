// Random problems for order_free(), and the bits of their results.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <type_traits>
#include <vector>

#include "strew/core/half.hpp"
#include "support/order_free_model.hpp"
#include "support/random.hpp"

namespace strew_test {

inline float canonical_nan() { return strew::detail::bit_cast<float>(INT32_MAX); }

template <class T>
testing::AssertionResult are_same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>;
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t k = 0; k < expected.size(); ++k) {
    if (strew::detail::bit_cast<bits>(actual[k]) != strew::detail::bit_cast<bits>(expected[k]))
      return testing::AssertionFailure() << "element " << k << " is " << float{actual[k]} << ", not "
                                         << float{expected[k]};
  }
  return testing::AssertionSuccess();
}

// The items are [batches, n, width], and out [batches, m, width].
struct order_free_shape {
  std::int64_t batches, n, m, width;
  double hub = 0;  // The share of the items that one group takes
};

// Hubs that are cut into pieces, and then small shapes at random.
inline std::vector<order_free_shape> order_free_shapes(random_source& random, std::int64_t trials) {
  std::vector<order_free_shape> shapes{{1, 20'000, 300, 1, 0.8}, {1, 1500, 9, 16, 0.8}, {1, 3000, 9, 3, 0.9}};
  for (std::int64_t trial = 0; trial < trials; ++trial) {
    const std::int64_t batches = random.one_of({1, 1, 1, 3, 40});
    const std::int64_t n = batches > 3 ? 9 : random.one_of({1, 30, 300});
    shapes.push_back({batches, n, random.one_of({std::int64_t{2}, n / 9 + 1, 2 * n}),
                      random.one_of({1, 1, 1, 2, 4, 7, 8, 12, 16, 35})});
  }
  return shapes;
}

struct exponents {
  std::int64_t low, high;
};
inline constexpr exponents float_exponents{-149, 127};

class order_free_problem {
 public:
  order_free_problem(random_source& random, const order_free_shape& wanted, bool is_sorted, exponents range)
      : size(wanted),
        ids(to_size(size.n)),
        members_(to_size(size.m)),
        values_(to_size(size.batches * size.n * size.width)) {
    for (std::int64_t& id : ids) id = random.chance(size.hub) ? size.m / 2 : random.between(0, size.m - 1);
    if (is_sorted) std::sort(ids.begin(), ids.end());
    for (std::int64_t i = 0; i < size.n; ++i) members_[to_size(ids[to_size(i)])].push_back(i);
    for_each_sum([&](const std::vector<std::size_t>& places) {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      std::vector<double> terms = draw_terms(length(places), range.low, range.high,
                                             [&](std::int64_t a, std::int64_t b) { return random.between(a, b); });
      while (!terms.empty() && random.chance(0.1))
        terms[to_size(random.between(0, length(terms) - 1))] = random.one_of({infinity, -infinity, std::nan(""), -0.0});
      for (std::size_t k = 0; k < places.size(); ++k) values_[places[k]] = terms[k];
    });
  }

  shape item_shape() const { return {size.batches, size.n, size.width}; }
  shape out_shape() const { return {size.batches, size.m, size.width}; }
  std::size_t outputs() const { return to_size(size.batches * size.m * size.width); }

  std::vector<std::int64_t> offsets() const {
    std::vector<std::int64_t> bounds{0};
    for (const auto& group : members_) bounds.push_back(bounds.back() + length(group));
    return bounds;
  }

  template <class Item>
  std::vector<Item> items() const {
    return std::vector<Item>(values_.begin(), values_.end());
  }

  // The sums of the items and `olds`, over their count to the power of 0, 0.5 or 1.
  template <class Item, class Out>
  std::vector<Out> results(double power, const std::vector<double>& olds = {}) const {
    std::vector<Out> all;
    for_each_sum([&](const std::vector<std::size_t>& places) {
      std::vector<double> terms = olds;
      for (const std::size_t place : places) terms.push_back(float{static_cast<Item>(values_[place])});
      const double divisor = std::pow(std::max(static_cast<double>(terms.size()), 1.0), power);
      const auto result = static_cast<float>(order_free_total(terms) * (1 / divisor));
      all.push_back(static_cast<Out>(std::isnan(result) ? canonical_nan() : result));
    });
    return all;
  }

  friend std::ostream& operator<<(std::ostream& to, const order_free_problem& task) {
    return to << task.size.batches << " x " << task.size.n << " x " << task.size.width << " into " << task.size.m;
  }

  order_free_shape size;
  std::vector<std::int64_t> ids;

 private:
  // Calls f with the places of the terms of each element of out.
  template <class F>
  void for_each_sum(const F& f) const {
    for (std::int64_t k = 0; k < size.batches * size.m * size.width; ++k) {
      std::vector<std::size_t> places;
      for (const std::int64_t i : members_[to_size(k / size.width % size.m)])
        places.push_back(to_size((k / size.width / size.m * size.n + i) * size.width + k % size.width));
      f(places);
    }
  }

  std::vector<std::vector<std::int64_t>> members_;
  std::vector<double> values_;
};

}  // namespace strew_test
