// Conversions between offsets, lengths and sorted ids, of any integer types.
//
// - Shapes: they work along the last axis, and the other extents agree. The numbers of groups and of items follow from
//   the extents: m + 1 offsets, m lengths, n ids.
// - They throw as reduce does, and strew::error for a result that does not fit out's type. After an error, `out`
//   is unspecified.
// - For sorted ids as the result, every item must be in a group.
#pragma once

#include "verbs/convert.hpp"

namespace strew {

template <class Policy, class Lengths, class Out>
void offsets_from_lengths(const Policy& policy, const Lengths& lengths, Out&& out) {
  detail::convert<detail::group_kind::offsets>(policy, by_lengths(lengths), detail::as_outputs(out));
}

template <class Policy, class Index, class Out>
void offsets_from_sorted_index(const Policy& policy, const Index& index, Out&& out) {
  detail::convert<detail::group_kind::offsets>(policy, by_sorted_index(index), detail::as_outputs(out));
}

template <class Policy, class Offsets, class Out>
void lengths_from_offsets(const Policy& policy, const Offsets& offsets, Out&& out) {
  detail::convert<detail::group_kind::lengths>(policy, by_offsets(offsets), detail::as_outputs(out));
}

template <class Policy, class Index, class Out>
void lengths_from_sorted_index(const Policy& policy, const Index& index, Out&& out) {
  detail::convert<detail::group_kind::lengths>(policy, by_sorted_index(index), detail::as_outputs(out));
}

template <class Policy, class Offsets, class Out>
void sorted_index_from_offsets(const Policy& policy, const Offsets& offsets, Out&& out) {
  detail::convert<detail::group_kind::sorted_index>(policy, by_offsets(offsets), detail::as_outputs(out));
}

template <class Policy, class Lengths, class Out>
void sorted_index_from_lengths(const Policy& policy, const Lengths& lengths, Out&& out) {
  detail::convert<detail::group_kind::sorted_index>(policy, by_lengths(lengths), detail::as_outputs(out));
}

}  // namespace strew
