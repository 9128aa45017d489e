// The names that torch_scatter's users know. Each is a verb with one kind of groups, and has its contract.
#pragma once

#include "core/array.hpp"
#include "core/groups.hpp"
#include "gather.hpp"
#include "reduce.hpp"
#include "softmax.hpp"

namespace strew {

/// Reduces src[i] into out[index[i]].
template <class Policy, class Src, class Index, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void scatter(const Policy& policy, const Src& src, const Index& index, Out&& out, const Reducer& reducer = {},
             const Options& opts = {}) {
  strew::reduce(policy, src, by_index(index), out, reducer, opts);
}

/// Like scatter, for ids that do not decrease.
template <class Policy, class Src, class Index, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void segment_coo(const Policy& policy, const Src& src, const Index& sorted_index, Out&& out,
                 const Reducer& reducer = {}, const Options& opts = {}) {
  strew::reduce(policy, src, by_sorted_index(sorted_index), out, reducer, opts);
}

/// Reduces the rows of src from offsets[g] up to offsets[g + 1] into out[g].
template <class Policy, class Src, class Offsets, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void segment_csr(const Policy& policy, const Src& src, const Offsets& offsets, Out&& out, const Reducer& reducer = {},
                 const Options& opts = {}) {
  strew::reduce(policy, src, by_offsets(offsets), out, reducer, opts);
}

/// out[i] = src[sorted_index[i]].
template <class Policy, class Src, class Index, class Out>
void gather_coo(const Policy& policy, const Src& src, const Index& sorted_index, Out&& out, const options& opts = {}) {
  strew::gather(policy, src, by_sorted_index(sorted_index), out, opts);
}

/// out[i] = src[g] for i from offsets[g] up to offsets[g + 1].
template <class Policy, class Src, class Offsets, class Out>
void gather_csr(const Policy& policy, const Src& src, const Offsets& offsets, Out&& out, const options& opts = {}) {
  strew::gather(policy, src, by_offsets(offsets), out, opts);
}

/// The softmax of src within the groups of an index.
template <class Policy, class Src, class Index, class Out>
void scatter_softmax(const Policy& policy, const Src& src, const Index& index, Out&& out, const options& opts = {}) {
  strew::softmax(policy, src, by_index(index), out, opts);
}

template <class Policy, class Src, class Index, class Out>
void scatter_log_softmax(const Policy& policy, const Src& src, const Index& index, Out&& out,
                         const options& opts = {}) {
  strew::log_softmax(policy, src, by_index(index), out, opts);
}

/// Both again, for ids that must be under `count`. On CUDA, that shortens the sort of a large call.
template <class Policy, class Src, class Index, class Out>
void scatter_softmax(const Policy& policy, const Src& src, const Index& index, std::int64_t count, Out&& out,
                     const options& opts = {}) {
  strew::softmax(policy, src, by_index(index, count), out, opts);
}

template <class Policy, class Src, class Index, class Out>
void scatter_log_softmax(const Policy& policy, const Src& src, const Index& index, std::int64_t count, Out&& out,
                         const options& opts = {}) {
  strew::log_softmax(policy, src, by_index(index, count), out, opts);
}

// The reductions over random-access iterators, with one value an item. Only contiguous ones are checked for overlap.

namespace detail {

template <class... Iterators>
using if_iterators = std::enable_if_t<(is_iterator<Iterators> && ...), int>;

template <class... Iterators>
constexpr bool check_iterators() {
  constexpr bool fit = (is_random_access<Iterators> && ...);
  static_assert(fit, "strew: iterators must be random-access, with a value type. Copy to a std::vector first.");
  return fit;
}

template <class Iterator>
auto range_array(const Iterator& first, const Iterator& last) {
  return detail::iterator_array(first, to_int64(last - first));
}

}  // namespace detail

template <class Policy, class Item, class Id, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          detail::if_iterators<Item, Id, Out> = 0>
void scatter(const Policy& policy, Item first, Item last, Id index_first, Out out_first, Out out_last,
             const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_iterators<Item, Id, Out>()) {
    strew::scatter(policy, detail::range_array(first, last), detail::iterator_array(index_first, last - first),
                   detail::range_array(out_first, out_last), reducer, opts);
  }
}

template <class Policy, class Item, class Id, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          detail::if_iterators<Item, Id, Out> = 0>
void segment_coo(const Policy& policy, Item first, Item last, Id index_first, Out out_first, Out out_last,
                 const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_iterators<Item, Id, Out>()) {
    strew::segment_coo(policy, detail::range_array(first, last), detail::iterator_array(index_first, last - first),
                       detail::range_array(out_first, out_last), reducer, opts);
  }
}

template <class Policy, class Item, class Offset, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          detail::if_iterators<Item, Offset, Out> = 0>
void segment_csr(const Policy& policy, Item first, Item last, Offset offsets_first, Offset offsets_last, Out out_first,
                 const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_iterators<Item, Offset, Out>()) {
    const auto groups = detail::greatest<std::int64_t>(offsets_last - offsets_first - 1, 0);
    strew::segment_csr(policy, detail::range_array(first, last), detail::range_array(offsets_first, offsets_last),
                       detail::iterator_array(out_first, groups), reducer, opts);
  }
}

}  // namespace strew
