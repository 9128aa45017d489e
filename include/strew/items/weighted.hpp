// Items that are scaled by weights.
#pragma once

#include "../core/weighted_value.hpp"
#include "entries.hpp"
#include "gathered.hpp"

namespace strew {
namespace detail {

template <class Row, class T, bool KeepsWeight>
struct weighted_row {
  Row row;
  T weight;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    using values = typename Lanes::template of<T>;
    const values weights = Lanes::broadcast(weight);
    const values value = cast<values>(row.template load<Lanes>(column));
    if constexpr (KeepsWeight) {
      return Lanes::with_weight(value, weights);
    } else {
      return multiply(value, weights);
    }
  }
};

/// With `KeepsWeight`, an item is a weighted_value.
template <class Items, class Weights, class T, bool KeepsWeight>
struct weighted_rows {
  using value_type = std::conditional_t<KeepsWeight, weighted_value<T>, T>;
  using lane_types = joined_t<typename Items::lane_types, type_list<T>>;
  static constexpr bool is_addressable = Items::is_addressable;
  static constexpr bool is_indirect = Items::is_indirect;
  static constexpr bool has_weights = true;
  static constexpr int64_t column_bytes = Items::column_bytes;

  Items items;
  Weights weights;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return weighted_rows<decltype(items[batch]), decltype(weights[batch]), T, KeepsWeight>{items[batch],
                                                                                           weights[batch]};
  }

  STREW_DETAIL_INLINE bool has(int64_t item) const { return items.has(item); }

  STREW_DETAIL_INLINE auto operator[](int64_t item) const {
    return weighted_row<decltype(items[item]), T, KeepsWeight>{items[item], cast<T>(weights[item])};
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    items.locate(item, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t item, const F& f) const {
    items.locate_entries(item, f);
    weights.locate(item, f);
  }

  template <class F>
  void for_each_array(const F& f) const {
    items.for_each_array(f);
  }
};

/// Integer weights leave floating items their own precision, and the reverse. Two integers multiply in 64 bits.
template <class Item, class Weight>
constexpr auto product_of_types() {
  using item = compute_t<Item>;
  using weight = compute_t<Weight>;
  if constexpr (std::is_integral_v<item> && std::is_integral_v<weight>) {
    return type_tag<std::conditional_t<std::is_signed_v<item> || std::is_signed_v<weight>, int64_t, uint64_t>>{};
  } else if constexpr (!std::is_integral_v<item> && !std::is_integral_v<weight>) {
    return type_tag<wider_t<item, weight>>{};
  } else {
    return type_tag<std::conditional_t<std::is_integral_v<item>, weight, item>>{};
  }
}

template <class Item, class Weight>
using product_t = typename decltype(product_of_types<Item, Weight>())::type;

inline entry_placement lined_up_weights(const geometry& weights, const geometry& items, int axis) {
  bool fits = weights.rank <= items.rank;
  for (int k = 0; fits && k < weights.rank; ++k) fits = weights.extent[k] == 1 || weights.extent[k] == items.extent[k];
  if (!fits) {
    fail<shape_error>({"weights has shape ", to_text(weights), " and the items ", to_text(items), ": it must be [",
                       items.extent[axis], "], or the shape of the ids, or agree with the items' leading axes"});
  }
  return {weights};
}

template <class Items, class Weights, bool KeepsWeight = false>
struct weighted_items : described_items {
  using product = product_t<typename Items::value_type, typename Weights::value_type>;
  using value_type = std::conditional_t<KeepsWeight, weighted_value<product>, product>;
  static constexpr bool on_device = Items::on_device || Weights::on_device;
  static constexpr size_t arrays = Items::arrays + 1;

  Items items;
  Weights weights;
  bool is_flat;  // Whether all weights run along the reduced axis
  geometry shape;
  entry_placement placed;

  int rank() const { return items.rank(); }
  const geometry* id_shape() const { return items.id_shape(); }

  std::optional<int64_t> count(int axis) const {
    if (const std::optional<int64_t> counted = items.count(axis)) return counted;
    if (is_flat) return weights.shape.size();
    return axis < weights.shape.rank && weights.shape.extent[axis] != 1 ? std::optional(weights.shape.extent[axis])
                                                                        : std::nullopt;
  }

  void place(const item_site& site) {
    items.place(site);
    shape = items.shape;
    if (is_flat) check_item_count("weights", weights.shape.size(), site);
    placed = is_flat ? entry_placement::flat("weights", weights.shape, site.axis)
                     : lined_up_weights(weights.shape, shape, site.axis);
  }

  void repeat(int64_t times) {
    items.repeat(times);
    if (!is_flat) weights.shape = with_leading_axis(weights.shape, 1, 0);
  }

  void list_inputs(argument_list& inputs) const {
    items.list_inputs(inputs);
    inputs.add_weights(detail::footprint_of("weights", weights), placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    items.for_each_lookup(f);
  }

  auto batches(const layout& merged) const {
    using line = decltype(placed.batches(weights.first, merged));
    return weighted_rows<decltype(items.batches(merged)), line, product, KeepsWeight>{
        items.batches(merged), placed.batches(weights.first, merged)};
  }
};

template <class Items, class Weights>
auto make_weighted(const Items& items, const Weights& weights, bool is_flat) {
  constexpr bool are_numbers = is_number<typename Items::value_type> && is_number<typename Weights::value_type>;
  static_assert(are_numbers,
                "strew: weighted needs numbers, as items and as weights. For other types use strew::transformed.");
  if constexpr (are_numbers) {
    return weighted_items<Items, Weights>{{}, items, weights, is_flat, {}, {}};
  } else {
    return items;
  }
}

/// For a reducer that needs the weights too.
template <class Items>
const Items& keeping_weights(const Items& items) {
  return items;
}

template <class Items, class Weights>
weighted_items<Items, Weights, true> keeping_weights(const weighted_items<Items, Weights>& items) {
  return {{}, items.items, items.weights, items.is_flat, {}, {}};
}

}  // namespace detail

/// Each item times its weight. The weights have one of these shapes:
///
/// - [n], along the reduced axis;
/// - that of the ids, for gathered items;
/// - the items' leading extents, such as [n, heads] for [n, heads, d]. An extent of 1 broadcasts.
///
/// The product has the wider floating type of the two, and at least float. Two integers multiply in 64 bits.
template <class Items, class Weights>
auto weighted(Items&& items, Weights&& weights) {
  const auto described = detail::as_items(std::forward<Items>(items), "items");
  const auto factors = detail::as_input(std::forward<Weights>(weights));
  const detail::geometry* ids = described.id_shape();
  const bool is_flat = factors.shape.rank == 1 || (ids != nullptr && detail::same_extents(factors.shape, *ids));
  return detail::make_weighted(described, factors, is_flat);
}

}  // namespace strew
