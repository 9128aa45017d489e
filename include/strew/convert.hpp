// Conversions between offsets, lengths and sorted ids, of any integer types.
//
// - Shapes: they work along the last axis, and the other extents agree. The numbers of groups and of items follow from
//   the extents: m + 1 offsets, m lengths, n ids.
// - They throw as reduce does, and strew::error for a result that does not fit out's type. After an error, `out`
//   is unspecified.
// - For sorted ids as the result, every item must be in a group.
#pragma once

#include "core/backend.hpp"
#include "core/outputs.hpp"
#include "core/rows.hpp"
#include "core/shape_checks.hpp"

namespace strew {
namespace detail {

inline grouping check_conversion(group_spec spec, group_kind target, const footprint (&arguments)[2]) {
  const geometry& out = *arguments[0].shape;
  const int axis = spec.shape.rank - 1;
  const int64_t entries = out.extent[out.rank - 1];
  if (target == group_kind::offsets && entries == 0)
    fail<shape_error>({"out is empty, but there is always one offset"});
  spec.count = target == group_kind::offsets ? entries - 1 : entries;  // Heeded only where the input is an index

  grouping grouped = standalone_grouping(spec, {});
  if (is_per_item(target)) grouped.items = entries;
  const int64_t needed = is_per_item(target) ? entries : grouped.groups + (target == group_kind::offsets ? 1 : 0);
  if (!has_shape(out, spec.shape, axis, needed)) {
    fail<shape_error>({"out has shape ", to_text(out), " and ", arguments[1].name, " ", to_text(spec.shape),
                       ": they must agree but for ", needed, " entries along the last axis"});
  }
  check_overlap(arguments, 1, 2);
  return grouped;
}

template <group_kind Target, class Policy, class Groups, class Out>
void convert(const Policy& policy, const Groups& groups, const output_list<Out>& outs) {
  constexpr bool holds_integers = is_integer<typename Out::value_type>;
  static_assert(holds_integers, "strew: ids, offsets and lengths must be of an integer type.");
  static_assert(Groups::kind != group_kind::index, "strew: a padded index has no offsets or lengths.");
  if constexpr (check_policy<Policy>() && holds_integers && is_writable<Out>) {
    if constexpr (check_reach<Policy, Groups, Out>()) {
      const Out& out = at<0>(outs.arrays);
      const grouping grouped =
          check_conversion(groups.spec(), Target, {detail::footprint_of("out", out), detail::footprint_of(groups)});
      backend<Policy>::template convert<Target>(policy, grouped, groups, out);
    }
  }
}

}  // namespace detail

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
