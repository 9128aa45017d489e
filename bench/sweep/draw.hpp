// One call of the sweep: its verb, its shape, its types and the order of its ids.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sweep {

enum class verb {
  scatter_sum,
  scatter_mean,
  scatter_max,
  scatter_argmax,
  scatter_stddev,
  scatter_softmax,
  argmax_backward,
  index_add,
  index_put,
  gather,
  coo_sum,
  csr_sum,
  csr_mean,
  csr_max,
  csr_softmax,
  gather_csr,
  bag,
  dot,
};
inline constexpr int verb_count = static_cast<int>(verb::dot) + 1;

constexpr bool has_sorted_groups(verb v) { return v >= verb::coo_sum; }
constexpr bool has_offsets(verb v) { return v >= verb::csr_sum; }
constexpr bool is_gather(verb v) { return v == verb::gather || v == verb::gather_csr; }
constexpr bool is_softmax(verb v) { return v == verb::scatter_softmax || v == verb::csr_softmax; }
constexpr bool takes_integers(verb v) {
  return v == verb::scatter_sum || v == verb::scatter_max || v == verb::index_add || v == verb::csr_sum || is_gather(v);
}

enum class value_type { f32, f64, i32 };

/// A padded array is a slice of a row-major one, whose last axis is longer.
enum class layout { row_major, column_major, padded };

/// How many lines of ids there are: one, one for each batch, or one for each column of each batch, as torch has them.
enum class index_form { shared, per_batch, per_element };

/// Verbs with sorted groups sort the ids afterwards, so to them the orders are only sizes of groups.
enum class id_order { random, zipf, hub, sorted, nearly_sorted, reversed, cyclic, neighbours };

/// The items are [batches, items, width], less the outer axes that have extent 1. The middle axis is reduced.
struct draw {
  sweep::verb verb;
  std::int64_t batches;
  std::int64_t items;
  std::int64_t width;
  std::int64_t groups;
  sweep::layout layout = layout::row_major;
  index_form form = index_form::shared;
  id_order order = id_order::random;
  value_type type = value_type::f32;
  bool has_32_bit_ids = false;

  std::string name() const;
};

/// A draw that depends only on the seed and its number, with from 10,000 to `most_values` values.
draw random_draw(std::uint32_t seed, std::uint32_t number, std::int64_t most_values);

/// Shapes that general libraries are known to be slow on. Some are larger than any draw.
std::vector<draw> hard_shapes();

}  // namespace sweep
