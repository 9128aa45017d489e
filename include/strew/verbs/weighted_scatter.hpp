// Puts weighted_scatter in the terms of reduce. Weights [t, n] give the items, and the groups, a leading axis.
#pragma once

#include "../core/backend.hpp"
#include "../items/weighted.hpp"

namespace strew::detail {

/// Weights of shape [t, n], on the axes of items that have gained a leading one.
inline geometry weights_across(const geometry& weights, int axis) {
  geometry placed{axis + 1, {weights.extent[0]}, {weights.stride[0]}};
  for (int k = 1; k <= axis; ++k) {
    placed.extent[k] = k == axis ? weights.extent[1] : 1;
    placed.stride[k] = k == axis ? weights.stride[1] : 0;
  }
  return placed;
}

template <class Index>
auto index_or_groups(const Index& index) {
  if constexpr (is_groups<Index>) {
    return index;
  } else {
    return by_index(index);
  }
}

/// Groups of rank 1 serve along any axis.
template <class Groups>
void add_leading_axis(Groups& /*groups*/) {}

template <group_kind Kind, class Ids>
void add_leading_axis(id_groups<Kind, Ids>& groups) {
  if (groups.ids.shape.rank > 1) groups.ids.shape = with_leading_axis(groups.ids.shape, 1, 0);
}

/// A weighted_scatter in the terms of reduce.
template <class Items, class Groups>
struct scatter_reduction {
  Items items;
  Groups groups;
  options opts;
  std::optional<int64_t> planes;  // t, where the items have gained an axis for it
};

template <class Src, class Weights, class Index>
auto as_reduction(const Src& src, const Weights& weights, const Index& index, const options& opts) {
  auto items = detail::as_items(src, "src");
  auto factors = detail::as_input(weights);
  auto groups = detail::index_or_groups(index);
  int axis = reduced_axis(detail::groups_inside(groups).spec(), access::inside(opts), items.rank());
  const geometry given = factors.shape;
  const auto count = items.count(axis);
  if (given.rank > 2 || (count && given.extent[given.rank - 1] != *count)) {
    fail<shape_error>(
        {"weights has shape ", to_text(given), ", but must be [n] or [t, n] for n = ", count.value_or(0), " items"});
  }
  std::optional<int64_t> planes;
  if (given.rank == 2) {
    items.repeat(planes.emplace(given.extent[0]));
    factors.shape = weights_across(given, ++axis);
    detail::add_leading_axis(groups);
  }
  const auto scaled = detail::make_weighted(items, factors, !planes);
  return scatter_reduction<plain_t<decltype(scaled)>, decltype(groups)>{scaled, groups, opts.dim(axis), planes};
}

}  // namespace strew::detail
