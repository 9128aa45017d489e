// Items that are scaled by weights.
#pragma once

#include "../core/weighted_value.hpp"
#include "entries.hpp"
#include "gathered.hpp"

namespace strew {
namespace detail {

template <class Ref, class T>
struct weighted_ref {
  Ref item;
  T weight;
};

/// Items and weights are multiplied as T. With `KeepsWeight`, they are paired in a weighted_value instead.
template <class Items, class Weights, class T, bool KeepsWeight>
struct weighted_rows : node_rows<weighted_rows<Items, Weights, T, KeepsWeight>, Items, Weights> {
  using value_type = std::conditional_t<KeepsWeight, weighted_value<T>, T>;
  using lane_types = joined_t<typename Items::lane_types, type_list<T>>;
  static constexpr bool has_weights = true;

  template <class OtherItems, class OtherWeights>
  STREW_DETAIL_INLINE static weighted_rows<OtherItems, OtherWeights, T, KeepsWeight> with_children(
      const OtherItems& items, const OtherWeights& factors) {
    return {{detail::tuple_of(items, factors)}};
  }

  STREW_DETAIL_INLINE const Weights& weights() const { return detail::at<1>(this->children); }

  template <class Index, class Flag>
  STREW_DETAIL_INLINE auto look_up(Index item, Flag& is_present) const {
    using ref = weighted_ref<decltype(this->child().look_up(item, is_present)), T>;
    if constexpr (Weights::is_leaf) {
      const T weight = is_present ? cast<T>(weights()[item]) : T{};  // First, so that it need not wait for an id
      return ref{this->child().look_up(item, is_present), weight};
    } else {
      Flag has_weight = is_present;  // Separate, for the same reason
      const ref found{this->child().look_up(item, is_present), cast<T>(weights().look_up(item, has_weight))};
      is_present = is_present && has_weight;
      return found;
    }
  }

  template <class Lanes, class Ref>
  STREW_DETAIL_INLINE auto load(const Ref& ref, int64_t column) const {
    return this->child().template load<Lanes>(ref.item, column);
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE auto values(const Ref& ref, const Raw& raw) const {
    return weigh<Lanes>(this->child().template values<Lanes>(ref.item, raw), ref.weight);
  }

  template <class Lanes, class Values>
  STREW_DETAIL_INLINE static auto weigh(const Values& items, const T& weight) {
    using products = typename Lanes::template of<T>;
    const products factors = Lanes::broadcast(weight);
    if constexpr (KeepsWeight) {
      return Lanes::with_weight(cast<products>(items), factors);
    } else {
      return multiply(cast<products>(items), factors);
    }
  }
};

/// The type in which an item and a weight multiply: the wider of two floating types, the floating one of a mixed pair,
/// and 64 bits for two integers.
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

/// `Weights` is a description. Stored weights are read as entries, and lazy ones are computed once for each row.
template <class Items, class Weights, bool KeepsWeight = false>
struct weighted_items : item_node<Items> {
  using product = product_t<typename Items::value_type, typename Weights::value_type>;
  using value_type = std::conditional_t<KeepsWeight, weighted_value<product>, product>;
  static constexpr bool on_device = Items::on_device || Weights::on_device;
  static constexpr size_t arrays = Items::arrays + Weights::arrays;

  Weights weights;
  bool is_flat;  // Whether all weights run along the reduced axis. place() gives lazy ones the axes before it.
  entry_placement placed{};

  /// The same weights on other items of the same shape. If both have been placed, so has the result.
  template <class Others>
  weighted_items<Others, Weights, KeepsWeight> with_child(const Others& others) const {
    weighted_items<Others, Weights, KeepsWeight> result{item_node<Others>(others), weights, is_flat, placed};
    result.shape = this->shape;
    return result;
  }

  std::optional<int64_t> count(int axis) const {
    if (const std::optional<int64_t> counted = this->child().count(axis)) return counted;
    if constexpr (is_stored<Weights>) {
      if (is_flat) return weights.shape.size();
    }
    const int own_axis = is_flat ? weights.rank() - 1 : axis;
    return weights.is_shared(own_axis) ? std::nullopt : weights.count(own_axis);
  }

  void repeat(int64_t times) {
    item_node<Items>::repeat(times);
    if (!is_flat) weights.repeat(1);
  }

  void place(const item_site& site) {
    item_node<Items>::place(site);
    if constexpr (is_stored<Weights>) {
      placed = entry_placement::of_weights(weights.shape, is_flat, this->shape, site);
    } else {
      while (is_flat && weights.rank() <= site.axis) weights.repeat(1);
      detail::place_operand(weights, site, weights.rank() != this->shape.rank);
      placed = entry_placement::of_lazy_weights(weights.shape, this->shape, site);
    }
  }

  void list_inputs(argument_list& inputs) const {
    this->child().list_inputs(inputs);
    if constexpr (is_stored<Weights>) {
      inputs.add_weights(detail::footprint_of("weights", weights.first, weights.shape), placed.shape);
    } else {
      const uint64_t in_step = inputs.in_step;  // Several columns read each weight.
      weights.list_inputs(inputs);
      inputs.in_step = in_step;
      inputs.add_weight_axes(placed.shape);
    }
  }

  template <class F>
  void for_each_lookup(const F& f) {
    item_node<Items>::for_each_lookup(f);
    weights.for_each_lookup(f);
  }

  auto batches(const layout& merged) const {
    auto items = this->child().batches(merged);
    auto factors = weight_batches(merged);
    return weighted_rows<decltype(items), decltype(factors), product, KeepsWeight>::with_children(items, factors);
  }

  auto weight_batches(const layout& merged) const {
    if constexpr (is_stored<Weights>) {
      return placed.batches<entry_kind::weights>(weights.first, merged);
    } else {
      return computed_entries<decltype(weights.batches(merged))>::with_children(weights.batches(merged));
    }
  }
};

/// The items are a description, and the weights one too, or an array.
template <class Items, class Weights>
auto make_weighted(const Items& items, const Weights& weights, bool is_flat) {
  using factors = decltype(detail::as_items(weights, "weights"));
  constexpr bool are_numbers = is_number<typename Items::value_type> && is_number<typename factors::value_type>;
  static_assert(are_numbers,
                "strew: weighted needs numbers, as items and as weights. For other types use strew::transformed.");
  if constexpr (are_numbers) {
    return weighted_items<Items, factors>{item_node<Items>(items), detail::as_items(weights, "weights"), is_flat};
  } else {
    return items;
  }
}

/// make_weighted for a user's arguments, whose shapes tell whether the weights are flat.
template <class Items, class Weights>
auto weigh_items(const Items& items, const Weights& weights) {
  const auto described = detail::as_items(items, "items");
  const auto factors = detail::as_items(weights, "weights");
  const geometry* ids = is_stored<plain_t<decltype(factors)>> ? described.id_shape() : nullptr;
  const bool is_flat = factors.rank() == 1 || (ids != nullptr && same_extents(factors.shape, *ids));
  return detail::make_weighted(described, factors, is_flat);
}

/// Makes weighted items yield each value with its weight, for a reducer that divides by the weights.
template <class Items>
const Items& keeping_weights(const Items& items) {
  return items;
}

template <class Items, class Weights>
weighted_items<Items, Weights, true> keeping_weights(const weighted_items<Items, Weights>& items) {
  return {item_node<Items>(items.child()), items.weights, items.is_flat};
}

}  // namespace detail

/// Each item times its weight. The weights are an array or lazy items, and have one of these shapes:
///
/// - [n], along the reduced axis;
/// - that of the ids, for gathered items and stored weights;
/// - the items' leading extents, such as [n, heads] for [n, heads, d]. An extent of 1 broadcasts.
///
/// An item is dropped if its weight is.
/// The product has the wider floating type of the two, and at least float. Two integers multiply in 64 bits.
template <class Items, class Weights>
auto weighted(Items&& items, Weights&& weights) {
  detail::keeper kept;
  return kept.wrap(detail::weigh_items(kept(std::forward<Items>(items)), kept(std::forward<Weights>(weights))));
}

}  // namespace strew
