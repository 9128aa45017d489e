// The names for reductions of looked-up and weighted items. Each is reduce on lazy items, and has its contract.
#pragma once

#include "items.hpp"
#include "reduce.hpp"
#include "verbs/weighted_scatter.hpp"

namespace strew {

/// Reduces table[ids[i]] into the bag of i. Any groups serve as bags, and `ids` may be padded().
template <class Policy, class Table, class Ids, class Groups, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          std::enable_if_t<(detail::is_groups<Groups> || detail::is_output<Out>)&&!detail::is_output<Reducer>, int> = 0>
void embedding_bag(const Policy& policy, const Table& table, const Ids& ids, const Groups& groups, Out&& out,
                   const Reducer& reducer = {}, const Options& opts = {}) {
  strew::reduce(policy, detail::make_gathered(table, ids), groups, out, reducer, opts);
}

/// Likewise weights[i] * table[ids[i]].
template <
    class Policy, class Table, class Ids, class Weights, class Groups, class Out, class Reducer = sum<>,
    class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
    std::enable_if_t<detail::is_output<Out> || (detail::is_groups<Groups> && !detail::is_groups<Weights>), int> = 0>
void embedding_bag(const Policy& policy, const Table& table, const Ids& ids, const Weights& weights,
                   const Groups& groups, Out&& out, const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_place_of_weights<Weights>())
    strew::reduce(policy, detail::weigh_items(detail::make_gathered(table, ids), weights), groups, out, reducer, opts);
}

/// Reduces data[ids[i]] into out[sorted_index[i]]. With sum, mean and sqrt_n, these are TensorFlow's SparseSegment
/// operations. `out` states the number of segments, which group_count can find.
template <class Policy, class Data, class Ids, class Index, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void sparse_segment(const Policy& policy, const Data& data, const Ids& ids, const Index& sorted_index, Out&& out,
                    const Reducer& reducer = {}, const Options& opts = {}) {
  strew::reduce(policy, detail::make_gathered(data, ids), by_sorted_index(sorted_index), out, reducer, opts);
}

/// Reduces weights[i] * src[i] into out[index[i]]. Any groups, or a plan of rank 1, may stand for the index.
///
/// Weights of shape [t, n] take [n, d] to [t, m, d] in one pass over src. dim(k) names an axis of src.
template <class Policy, class Src, class Weights, class Index, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void weighted_scatter(const Policy& policy, const Src& src, const Weights& weights, const Index& index, Out&& out,
                      const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_place_of_weights<Weights>()) {
    const auto reduction = detail::as_reduction(src, weights, index, detail::other_options(reducer, opts));
    strew::reduce(policy, reduction.items, reduction.groups, out, detail::chosen_reducer(reducer, opts),
                  reduction.opts);
  }
}

}  // namespace strew
