// Rewrites weighted_scatter as a reduce. Weights [t, n] are t weight sets, which become a leading axis of the items.
#pragma once

#include "../core/backend.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// Puts weights of shape [t, n] on the axes of items that have gained a leading one.
geometry weights_across(const geometry& weights, int axis);

/// Throws unless the weights have the shape [n] or [t, n]. `count` is n, if the items tell it.
void check_scatter_weights(const geometry& weights, std::optional<int64_t> count);

/// Catches weights after the groups.
template <class Weights>
constexpr bool check_place_of_weights() {
  constexpr bool is_right = !is_groups<Weights>;
  static_assert(is_right, "strew: the weights come before the groups, as in (policy, ..., weights, groups, out).");
  return is_right;
}

template <class Index>
auto index_or_groups(const Index& index) {
  if constexpr (is_groups<Index>) {
    return detail::borrowed(index);
  } else {
    return detail::make_groups<group_kind::index>(index);
  }
}

/// Gives groups the leading axis of the weight sets. Those of rank 1 need none, since they serve along any axis.
template <class Groups>
void add_leading_axis(Groups& /*groups*/) {}

template <group_kind Kind, class Ids>
void add_leading_axis(id_groups<Kind, Ids>& groups) {
  if (groups.ids.shape.rank > 1) groups.ids.shape = with_leading_axis(groups.ids.shape, 1, 0);
}

/// The arguments of the reduce that does a weighted_scatter.
template <class Items, class Groups>
struct scatter_reduction {
  Items items;
  Groups groups;
  options opts;
  std::optional<int64_t> weight_sets;  // t, where the items have gained an axis for it
};

template <class Src, class Weights, class Index>
auto as_reduction(const Src& src, const Weights& weights, const Index& index, const options& opts) {
  auto items = detail::as_items(src, "src");
  auto factors = detail::as_items(weights, "weights");
  auto groups = detail::index_or_groups(index);
  int axis = reduced_axis(detail::groups_inside(groups).spec(), access::inside(opts), items.rank());
  std::optional<int64_t> weight_sets;
  if constexpr (is_stored<decltype(factors)>) {
    const geometry given = factors.shape;
    check_scatter_weights(given, items.count(axis));
    if (given.rank == 2) {
      items.repeat(weight_sets.emplace(given.extent[0]));
      factors.shape = weights_across(given, ++axis);
      detail::add_leading_axis(groups);
    }
  } else if (factors.rank() != 1) {
    fail<shape_error>({"weights has rank ", factors.rank(), ", but lazy weights must be [n]"});
  }
  const auto scaled = detail::make_weighted(items, factors, !weight_sets);
  return scatter_reduction<plain_t<decltype(scaled)>, decltype(groups)>{scaled, groups, opts.dim(axis), weight_sets};
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "weighted_scatter.inl"
#endif
