// Updates of some rows of an array: the backward passes of indexing.
#pragma once

#include "reduce.hpp"
#include "reducers/first_last.hpp"

namespace strew {
namespace detail {

template <class Reducer, class Policy, class Src, class Index, class Out>
void update(const Policy& policy, const Src& src, const Index& index, Out& out, const options& opts) {
  if constexpr (check_policy<Policy>()) {
    settings asked = settings_for<Policy>(opts);
    asked.include_self = std::is_same_v<Reducer, sum<>>;
    asked.keep_empty = true;
    detail::reduce_arrays<true>(policy, detail::as_items(src, "src"), detail::make_groups<group_kind::index>(index),
                                detail::as_outputs(out), Reducer{}, asked);
  }
}

}  // namespace detail

/// out[index[i]] += src[i].
///
/// - Shapes are as in scatter. `src` is an array or lazy items, and the index may be padded().
/// - Only the rows that the index names are read and written. Time and scratch do not grow with the others.
/// - It accumulates as sum does, so half types are rounded once.
/// - Of the options, dim(k), skip_out_of_range(), any_order() and unchecked() apply.
/// - Throws as reduce does, and then leaves `out` untouched.
template <class Policy, class Src, class Index, class Out>
void index_add(const Policy& policy, const Src& src, const Index& index, Out&& out, const options& opts = {}) {
  detail::update<sum<>>(policy, src, index, out, opts);
}

/// out[index[i]] = src[i], of any trivially copyable type. Where an id repeats, its last item wins. Otherwise like
/// index_add.
template <class Policy, class Src, class Index, class Out>
void index_put(const Policy& policy, const Src& src, const Index& index, Out&& out, const options& opts = {}) {
  detail::update<last<>>(policy, src, index, out, opts);
}

}  // namespace strew
