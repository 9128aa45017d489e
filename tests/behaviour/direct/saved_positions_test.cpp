// The gradient of argmin and argmax, which is a clear and one write for each saved position.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// An array whose axes lie in any order and direction, perhaps with gaps.
struct scattered_axes {
  shape extents;
  shape strides;
  std::int64_t origin = 0;
  std::int64_t size = 1;

  scattered_axes(random_source& random, const shape& given, const shape& innermost_first, double irregularity)
      : extents(given), strides(given.size()) {
    for (const std::int64_t axis : innermost_first) {
      if (random.chance(irregularity)) size += random.between(1, 3);
      const std::int64_t extent = std::max<std::int64_t>(extents[to_size(axis)], 1);
      const bool is_reversed = random.chance(irregularity / 2);
      strides[to_size(axis)] = is_reversed ? -size : size;
      if (is_reversed) origin += (extent - 1) * size;
      size *= extent;
    }
  }

  std::size_t at(const shape& index) const {
    return to_size(std::inner_product(index.begin(), index.end(), strides.begin(), origin));
  }

  template <class T>
  strew::view<T> over(const buffer<T>& memory) const {
    return strew::view(memory.data() + origin, extents, strides);
  }

  // Calls f(index) in row-major order.
  template <class F>
  void for_each_index(F f) const {
    if (std::count(extents.begin(), extents.end(), 0) > 0) return;
    shape index(extents.size());
    for (std::size_t k = 1; k > 0;) {
      f(index);
      for (k = index.size(); k > 0 && ++index[k - 1] == extents[k - 1]; --k) index[k - 1] = 0;
    }
  }
};

class saved_positions : public direct_test {
 protected:
  static constexpr float stale = -7;

  // The ids are all out of range, which shows that they are not read.
  template <class Position>
  static void backward(strew::view<float> items, strew::view<Position> positions, strew::view<float> grad_out,
                       strew::view<float> grad_items, std::int64_t n, strew::options asked = {}) {
    const buffer<int> ids = place(ints(to_size(n), -1));
    run([&](const auto& policy) {
      strew::reduce_backward(policy, items, strew::by_index(ids.view()), strew::outputs(grad_out, positions), grad_out,
                             grad_items, strew::argmax{}, asked);
    });
  }

  static shape some_order(random_source& random, std::int64_t rank) {
    shape order(to_size(rank));
    std::iota(order.begin(), order.end(), 0);
    for (std::int64_t k = 1; k < rank; ++k) std::swap(order[to_size(k)], order[to_size(random.between(0, k))]);
    return order;
  }

  // Unless the positions are distinct, they are any at all, and the last group that names an item wins.
  static void expect_plain_loop(random_source& random, shape extents, std::int64_t axis, std::int64_t m,
                                const shape& order, double irregularity) {
    const std::int64_t n = extents[to_size(axis)];
    const scattered_axes per_item(random, extents, order, irregularity);
    extents[to_size(axis)] = m;
    const auto per_group = [&] {
      return scattered_axes(random, extents, random.chance(irregularity) ? some_order(random, length(order)) : order,
                            irregularity);
    };
    const scattered_axes of_positions = per_group();
    const scattered_axes of_grads = per_group();
    const bool are_distinct = random.chance(0.5);

    longs positions(to_size(of_positions.size), -1);
    floats grads(to_size(of_grads.size));
    floats expected(to_size(per_item.size), stale);
    per_item.for_each_index([&](const shape& index) { expected[per_item.at(index)] = 0; });
    of_positions.for_each_index([&](shape index) {
      const float grad = grads[of_grads.at(index)] = static_cast<float>(random.between(1, 1000));
      std::int64_t& position = positions[of_positions.at(index)];
      position = index[to_size(axis)] = random.between(0, n);
      if (position < n && are_distinct && expected[per_item.at(index)] != 0) position = n;
      if (position < n) expected[per_item.at(index)] = grad;
    });

    const buffer<float> items = place(floats(expected.size(), stale));
    const buffer<float> out = random.chance(0.3) ? items : place(floats(expected.size(), stale));
    backward(per_item.over(items), of_positions.over(place(positions)), of_grads.over(place(grads)), per_item.over(out),
             n, strew::options().dim(axis));
    EXPECT_TRUE(out.read() == expected) << "items " << testing::PrintToString(per_item.extents) << " with strides "
                                        << testing::PrintToString(per_item.strides) << ", axis " << axis << ", " << m
                                        << " groups";
  }
};

STREW_FOR_EACH_POLICY(saved_positions);

TEST_P(saved_positions, match_a_plain_loop_in_any_layout) {
  random_source random("layouts");
  for (int round = 0; round < 150; ++round) {
    const std::int64_t rank = random.between(1, 4);
    shape extents(to_size(rank));
    for (std::int64_t& extent : extents) extent = random.chance(0.03) ? 0 : random.between(1, 40 / rank);
    const std::int64_t axis = random.between(0, rank - 1);
    const std::int64_t m = random.between(0, 12);
    expect_plain_loop(random, extents, axis, m, some_order(random, rank), round % 2 * 0.3);
  }
}

TEST_P(saved_positions, match_a_plain_loop_where_threads_take_columns_or_batches) {
  random_source random("sizes");
  for (const double irregularity : {0.0, 0.5}) {
    expect_plain_loop(random, {30, 1600}, 0, 32, {1, 0}, irregularity);
    expect_plain_loop(random, {24000, 4}, 1, 2, {1, 0}, irregularity);
  }
}

TEST_P(saved_positions, match_a_plain_loop_where_threads_take_items) {
  constexpr std::int64_t n = 70'000;
  constexpr std::int64_t m = 400;
  constexpr std::int64_t width = 30;
  random_source random("ranges");
  longs positions(m * width);
  floats grads(m * width);
  floats expected(n * width);
  for (std::size_t k = 0; k < grads.size(); ++k) {
    grads[k] = static_cast<float>(k + 1);
    positions[k] = std::min(random.between(0, 6) * n / 6 + random.between(0, 300), n);  // Many repeat.
    if (positions[k] < n) expected[to_size(positions[k] * width) + k % width] = grads[k];
  }
  const buffer<float> out = place(floats(expected.size(), stale));
  const buffer<float> item = place(floats(1));
  backward(strew::view(item.data(), {n, width}, {0, 0}), place(positions).view({m, width}),
           place(grads).view({m, width}), out.view({n, width}), n);
  EXPECT_TRUE(out.read() == expected);
}

TEST_P(saved_positions, out_of_range_are_an_error_that_names_the_first) {
  const buffer<float> grads = place(floats(4, 1));
  const floats old{1, 2, 3, 4, 5, 6};
  const buffer<float> items = place(old);
  const buffer<float> out = place(old);
  const buffer<std::int64_t> positions = place(longs{3, -1, 4, 0});
  const auto by_columns = strew::view(positions.data(), {2, 2}, {1, 2});
  for (const strew::options asked : {strew::options(), strew::options().skip_out_of_range()}) {
    for (const buffer<float>& grad_items : {out, items}) {
      const auto call = [&](const strew::view<std::int64_t>& saved) {
        return [&, saved] {
          backward(items.view({3, 2}), saved, grads.view({2, 2}), grad_items.view({3, 2}), 3, asked);
        };
      };
      EXPECT_TRUE(throws_index_error(call(positions.view({2, 2})), 1, {"positions[1] = -1", "[0, 3]"}));
      EXPECT_TRUE(throws_index_error(call(by_columns), 1, {"positions[1] = 4", "[0, 3]"}));
      EXPECT_EQ(items.read(), old);
    }
  }
}

TEST_P(saved_positions, of_any_integer_type_are_checked) {
  const buffer<float> grads = place(floats{1, 2});
  const buffer<float> items = place(floats(3, stale));
  const auto call = [&](const std::vector<std::uint8_t>& positions) {
    backward(items.view(), place(positions).view(), grads.view(), items.view(), 3);
  };
  EXPECT_TRUE(throws_index_error([&] { call({0, 255}); }, 1, {"255"}));
  call({3, 1});
  EXPECT_EQ(items.read(), (floats{0, 2, 0}));
}

TEST_P(saved_positions, leave_dropped_lazy_items_at_zero) {
  const buffer<float> table = place(floats{9, 1, 5});
  const buffer<int> ids = place(ints{0, 1, 2, 0, 7});
  const buffer<int> offsets = place(ints{0, 3, 5});
  const buffer<float> largest = place(floats(2));
  const buffer<std::int64_t> positions = place(longs(2));
  const buffer<float> grads = place(floats{10, 20});
  const floats gradient = result(floats(5, stale), [&](const auto& policy, const buffer<float>& out) {
    const auto items = strew::gathered(table.view(), strew::padded(ids.view(), 0));
    const auto saved = strew::outputs(largest.view(), positions.view());
    const auto bags = strew::by_offsets(offsets.view());
    const auto asked = strew::options().skip_out_of_range();
    strew::reduce(policy, items, bags, saved, strew::argmax{}, asked);
    strew::reduce_backward(policy, items, bags, saved, grads.view(), out.view(), strew::argmax{}, asked.unchecked());
  });
  EXPECT_EQ(gradient, (floats{0, 0, 10, 0, 0}));
}

}  // namespace
}  // namespace strew_test
