// Updates of some rows of an array.
#pragma once

#include "reduce.hpp"
#include "reducers/first_last.hpp"
#include "verbs/update.hpp"

namespace strew {

/// Reduces the items of each id, and then changes that row of `out` once: out[id] = rule(out[id], result), element by
/// element.
///
/// - Shapes are as in scatter. `src` is an array or lazy items, and the index may be padded().
/// - Only the rows that the index names are read and written. Time and scratch do not grow with the others.
/// - The rule gets half types as float, and the result as the reducer made it. What it returns is rounded once.
/// - Of the options, dim(k), skip_out_of_range(), any_order(), order_free() and unchecked() apply.
/// - Throws as reduce does, and then leaves `out` untouched.
template <class Policy, class Src, class Index, class Out, class Rule, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void index_update(const Policy& policy, const Src& src, const Index& index, Out&& out, const Rule& rule,
                  const Reducer& reducer = {}, const Options& opts = {}) {
  detail::update(policy, src, index, out, rule, detail::chosen_reducer(reducer, opts),
                 detail::other_options(reducer, opts));
}

/// out[index[i]] += src[i]. It accumulates as sum does, so half types are rounded once.
template <class Policy, class Src, class Index, class Out, class Options = options, detail::if_options<Options> = 0>
void index_add(const Policy& policy, const Src& src, const Index& index, Out&& out, const Options& opts = {}) {
  strew::index_update(policy, src, index, out, std::plus<>{}, sum<>{}, opts);
}

/// out[index[i]] = src[i], of any trivially copyable type. Where an id repeats, its last item wins.
template <class Policy, class Src, class Index, class Out>
void index_put(const Policy& policy, const Src& src, const Index& index, Out&& out, const options& opts = {}) {
  strew::index_update(policy, src, index, out, detail::replace{}, last<>{}, opts);
}

}  // namespace strew
