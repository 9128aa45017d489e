#include "draw.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace sweep {
namespace {

class dice {
 public:
  dice(std::uint32_t seed, std::uint32_t number) : engine_(std::uint64_t{seed} << 32 | number) {}

  /// The engine's numbers are the same everywhere, and those of the standard distributions are not.
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double p) { return fraction() < p; }
  int below(int count) { return static_cast<int>(fraction() * count); }

  /// From `low` to `high`, evenly on a logarithmic scale.
  double scale(double low, double high) { return low * std::pow(high / low, fraction()); }

 private:
  std::mt19937_64 engine_;
};

std::int64_t whole(double x) { return std::max<std::int64_t>(std::llround(x), 1); }

void draw_extents(dice& roll, double values, draw& d) {
  constexpr double least_items = 2;
  const double kind = roll.fraction();
  d.width = kind < 0.35   ? 1
            : kind < 0.65 ? 2 + roll.below(7)
            : kind < 0.85 ? 16 << roll.below(6)
                          : whole(roll.scale(9, 600));
  const double rows = values / static_cast<double>(d.width);
  const bool is_batched = roll.chance(0.4) && d.verb != verb::bag && d.verb != verb::dot;
  d.batches = is_batched ? whole(roll.scale(2, rows / least_items)) : 1;
  d.items = whole(std::ceil(rows / static_cast<double>(d.batches)));
  d.groups = whole(roll.scale(std::max(static_cast<double>(d.items) / 10000, 1.0), 2 * static_cast<double>(d.items)));
}

}  // namespace

std::string draw::name() const {
  static const char* const verbs[] = {"scatter_sum",
                                      "scatter_mean",
                                      "scatter_max",
                                      "scatter_argmax",
                                      "scatter_stddev",
                                      "scatter_softmax",
                                      "argmax_backward",
                                      "index_add",
                                      "index_put",
                                      "gather",
                                      "coo_sum",
                                      "csr_sum",
                                      "csr_mean",
                                      "csr_max",
                                      "csr_softmax",
                                      "gather_csr",
                                      "bag",
                                      "dot"};
  static const char* const layouts[] = {"row_major", "column_major", "padded"};
  static const char* const forms[] = {"shared", "per_batch", "per_element"};
  static const char* const orders[] = {"random",        "zipf",     "hub",    "sorted",
                                       "nearly_sorted", "reversed", "cyclic", "neighbours"};
  static const char* const types[] = {"f32", "f64", "i32"};
  const auto of = [](const char* const* names, auto which) {
    const std::string name = names[static_cast<int>(which)];
    return name + '/';
  };
  return of(verbs, verb) + std::to_string(batches) + 'x' + std::to_string(items) + 'x' + std::to_string(width) +
         "/groups:" + std::to_string(groups) + '/' + of(layouts, layout) + of(forms, form) + of(orders, order) +
         of(types, type) + (has_32_bit_ids ? "ids:32" : "ids:64");
}

draw random_draw(std::uint32_t seed, std::uint32_t number, std::int64_t most_values) {
  dice roll(seed, number);
  draw d{static_cast<verb>(roll.below(verb_count)), 1, 1, 1, 1};
  draw_extents(roll, roll.scale(1e4, static_cast<double>(most_values)), d);

  const double lies = roll.fraction();
  if (lies < 0.15) d.layout = layout::padded;
  if (lies > 0.75 && d.batches * d.width > 1) d.layout = layout::column_major;
  if (roll.chance(0.5) && d.batches > 1) d.form = index_form::per_batch;
  if (roll.chance(0.25) && d.width > 1 && !has_sorted_groups(d.verb)) d.form = index_form::per_element;
  d.order = static_cast<id_order>(roll.chance(0.25) ? 0 : roll.below(static_cast<int>(id_order::neighbours) + 1));
  const double type = roll.fraction();
  if (type < 0.25) d.type = value_type::f64;
  if (type > 0.8 && takes_integers(d.verb)) d.type = value_type::i32;
  d.has_32_bit_ids = roll.chance(0.3);
  return d;
}

std::vector<draw> hard_shapes() {
  constexpr auto rows = layout::row_major;
  constexpr auto shared = index_form::shared;
  constexpr auto per_element = index_form::per_element;
  return {
      {verb::csr_sum, 2000000, 4, 1, 2},
      {verb::scatter_sum, 2000000, 4, 1, 2},
      {verb::scatter_sum, 2000000, 4, 1, 2, rows, index_form::per_batch},
      {verb::index_add, 1000000, 4, 1, 3},
      {verb::scatter_sum, 1, 32768, 512, 4096, rows, per_element},
      {verb::scatter_sum, 1, 1000000, 16, 100000, rows, per_element},
      {verb::gather, 1, 32768, 512, 4096, rows, per_element},
      {verb::gather, 1, 1000000, 16, 100000, rows, per_element},
      {verb::scatter_sum, 1, 32768, 512, 4096, layout::column_major},
      {verb::scatter_sum, 1, 80000000, 1, 15000000, rows, shared, id_order::nearly_sorted},
      {verb::scatter_sum, 1, 8000000, 3, 8000000, rows, shared, id_order::reversed},
      {verb::scatter_sum, 1, 8000000, 3, 8000000, rows, shared, id_order::cyclic},
      {verb::index_add, 1, 4000000, 3, 100000, rows, shared, id_order::neighbours, value_type::f64, true},
      {verb::scatter_sum, 1, 8000000, 3, 1000000, rows, shared, id_order::neighbours, value_type::f64, true},
  };
}

}  // namespace sweep
