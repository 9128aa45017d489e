// The names for reductions of looked-up and weighted items. Each is reduce on lazy items, and has its contract.
#pragma once

#include "items.hpp"
#include "reduce.hpp"

namespace strew {

/// Reduces table[ids[i]] into the bag of i. Any groups serve as bags, and `ids` may be padded().
template <
    class Policy, class Table, class Ids, class Groups, class Out, class Reducer = sum<>,
    std::enable_if_t<detail::is_groups<Groups> || (detail::is_output<Out> && !detail::is_output<Reducer>), int> = 0>
void embedding_bag(const Policy& policy, const Table& table, const Ids& ids, const Groups& groups, Out&& out,
                   const Reducer& reducer = {}, const options& opts = {}) {
  strew::reduce(policy, gathered(table, ids), groups, out, reducer, opts);
}

/// Likewise weights[i] * table[ids[i]].
template <
    class Policy, class Table, class Ids, class Weights, class Groups, class Out, class Reducer = sum<>,
    std::enable_if_t<!detail::is_groups<Weights> && (detail::is_groups<Groups> || detail::is_output<Out>), int> = 0>
void embedding_bag(const Policy& policy, const Table& table, const Ids& ids, const Weights& weights,
                   const Groups& groups, Out&& out, const Reducer& reducer = {}, const options& opts = {}) {
  strew::reduce(policy, weighted(gathered(table, ids), weights), groups, out, reducer, opts);
}

/// Reduces data[ids[i]] into out[sorted_index[i]]. With sum, mean and sqrt_n, these are TensorFlow's SparseSegment
/// operations. `out` states the number of segments, which group_count can find.
template <class Policy, class Data, class Ids, class Index, class Out, class Reducer = sum<>>
void sparse_segment(const Policy& policy, const Data& data, const Ids& ids, const Index& sorted_index, Out&& out,
                    const Reducer& reducer = {}, const options& opts = {}) {
  strew::reduce(policy, gathered(data, ids), by_sorted_index(sorted_index), out, reducer, opts);
}

namespace detail {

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

}  // namespace detail

/// Reduces weights[i] * src[i] into out[index[i]]. Any groups, or a plan of rank 1, may stand for the index.
///
/// Weights of shape [t, n] take [n, d] to [t, m, d] in one pass over src. dim(k) names an axis of src.
template <class Policy, class Src, class Weights, class Index, class Out, class Reducer = sum<>>
void weighted_scatter(const Policy& policy, const Src& src, const Weights& weights, const Index& index, Out&& out,
                      const Reducer& reducer = {}, const options& opts = {}) {
  const auto call = detail::as_reduction(src, weights, index, detail::options_of(reducer, opts));
  strew::reduce(policy, call.items, call.groups, out, detail::reducer_or_sum(reducer), call.opts);
}

}  // namespace strew
