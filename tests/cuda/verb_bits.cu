#include <vector>

#include "cuda/bits.hpp"
#include "cuda/policies.cuh"
#include "support/buffer.hpp"
#include "support/random.hpp"

namespace strew_test {

std::uint64_t hash_of_table_gradients(const backend& where, bool any_order) {
  constexpr std::int64_t lookups = 20'000;
  constexpr std::int64_t bags = lookups / 4;
  constexpr std::int64_t rows = 300;
  random_source random("gradient bits");
  std::vector<int> looked_up(lookups);
  for (int& id : looked_up) id = random.chance(0.5) ? 7 : static_cast<int>(random.between(0, rows - 1));
  const buffer<int> ids(where, looked_up);
  const buffer<int> distinct(where, std::vector<int>(rows));
  const buffer<int> count(where, {0});

  std::uint64_t hash = 0;
  for (const std::int64_t width : {4, 32}) {
    std::vector<float> upstream(to_size(bags * width));
    for (float& value : upstream) value = static_cast<float>(random.fraction() - 0.5);
    const buffer<float> grad_out(where, upstream);
    const buffer<float> table(where, std::vector<float>(to_size(rows * width)));
    const buffer<float> gradient(where, std::vector<float>(to_size(rows * width)));
    const auto add_to_hash = [&](const auto& grad_table) {
      strew::embedding_bag_backward(strew::cuda::par, table.view({rows, width}), ids.view(),
                                    strew::by_size(lookups / bags), strew::none, grad_out.view({bags, width}),
                                    grad_table, any_order ? strew::options().any_order() : strew::options());
      for (const float value : gradient.read()) hash = hash_with(hash, value);
    };
    add_to_hash(gradient.view({rows, width}));
    add_to_hash(strew::compact(distinct.view(), gradient.view({rows, width}), count.view()));
  }
  return hash;
}

std::uint64_t hash_of_trained_tables(const backend& where) {
  constexpr std::int64_t batch = 8;
  constexpr std::int64_t bag_size = 1000;
  constexpr std::int64_t rows = 300;
  constexpr std::int64_t widths[] = {36, 4};
  constexpr std::int64_t columns = widths[0] + widths[1];
  random_source random("training bits");
  std::vector<int> looked_up(2 * batch * bag_size);
  for (int& id : looked_up) id = random.chance(0.5) ? 7 : static_cast<int>(random.between(0, rows - 1));
  std::vector<float> start(rows * columns);
  for (float& value : start) value = static_cast<float>(random.fraction() - 0.5);
  const buffer<int> ids(where, looked_up);
  const buffer<float> weights(where, start);
  const buffer<float> sums(where, std::vector<float>(2 * rows));
  const buffer<float> out(where, std::vector<float>(batch * columns));

  const auto policy = strew::cuda::par;
  const auto tables = strew::make_tables(
      policy, {weights.view({rows, widths[0]}), strew::view(weights.data() + rows * widths[0], {rows, widths[1]})});
  const auto state = strew::make_tables(policy, {sums.view({rows}), strew::view(sums.data() + rows, {rows})});
  const auto samples = out.view({batch, columns});
  for (int step = 0; step < 2; ++step) {
    strew::embedding_bags(policy, tables, ids.view(), strew::by_size(bag_size), samples);
    strew::embedding_bags_update(policy, tables, ids.view(), strew::by_size(bag_size), samples,
                                 strew::rowwise_adagrad(state, 0.1));
  }

  std::uint64_t hash = 0;
  for (const float value : weights.read()) hash = hash_with(hash, value);
  for (const float value : sums.read()) hash = hash_with(hash, value);
  return hash;
}

std::uint64_t hash_of_scans(const backend& where) {
  constexpr std::int64_t size = 36'000;
  random_source random("scan bits");
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(random.fraction() - 0.5);
  const buffer<float> items(where, values);
  for (const std::int64_t width : {1, 36}) {
    const auto rows = items.view({size / width, width});
    strew::inclusive_scan(strew::cuda::par, rows, strew::by_size(size / width / 2), rows, strew::options().dim(0));
  }

  std::uint64_t hash = 0;
  for (const float value : items.read()) hash = hash_with(hash, value);
  return hash;
}

}  // namespace strew_test
