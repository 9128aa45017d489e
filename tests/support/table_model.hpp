// A batch of bags over many tables, and what a plain loop in double makes of it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "support/random.hpp"

namespace strew_test {

using doubles = std::vector<double>;

struct feature {
  std::int64_t rows;
  std::int64_t width;
  std::int64_t longest_bag;
  std::int64_t shares = -1;  // An earlier feature whose table this one has
  double hub = 0;            // The share of its look-ups that go to the last row
};

// The elements of each feature's table, row by row. They are empty for a feature that shares.
using table_values = std::vector<doubles>;

enum class pooling { sum, mean, sqrt_n, max };

struct table_model {
  static constexpr std::int64_t padding = 1;  // Only if is_padded

  std::vector<feature> features;
  std::int64_t batch;
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int64_t> ids;
  std::vector<float> weights;  // Small powers of two
  bool is_padded = false;
  bool is_weighted = true;

  // With `has_equal_bags`, each bag is as long as its feature's longest.
  table_model(random_source& random, std::vector<feature> given, std::int64_t samples, bool has_equal_bags = false);

  std::size_t owner(std::size_t f) const { return features[f].shares < 0 ? f : to_size(features[f].shares); }
  std::int64_t columns() const;

  // Multiples of 1/8 in [-2, 2], which every type of table holds. If `width` is not 0, it replaces the tables'.
  table_values draw_tables(random_source& random, std::int64_t width = 0) const;
  table_values filled(double value, std::int64_t width = 0) const;

  // [batch, columns()]. Ids outside their table are dropped.
  doubles pool(const table_values& tables, pooling how) const;

  // Calls step(owner, row, gradient) for each row that is looked up.
  void for_each_gradient(const std::vector<float>& grad_out, pooling how,
                         const std::function<void(std::size_t, std::size_t, doubles)>& step) const;

 private:
  // Calls f(feature, the bag's first place in out, its look-ups that are not dropped) for each bag.
  void for_each_bag(const std::function<void(std::size_t, std::size_t, const std::vector<std::size_t>&)>& f) const;
};

}  // namespace strew_test
