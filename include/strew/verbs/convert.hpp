// The body of the conversions between offsets, lengths and sorted ids.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../core/rows.hpp"
#include "../core/shape_checks.hpp"

namespace strew::detail {

/// Checks the shapes and the overlap of a conversion to `target`. `arguments` are the output and the input.
grouping check_conversion(group_spec spec, group_kind target, const footprint (&arguments)[2]);

template <group_kind Target, class Policy, class Groups, class Out>
void convert(const Policy& policy, const owning<Groups>& given, const output_list<Out>& outs) {
  constexpr bool holds_integers = is_integer<typename Out::value_type>;
  static_assert(holds_integers, "strew: ids, offsets and lengths must be of an integer type.");
  static_assert(Groups::kind != group_kind::index, "strew: a padded index has no offsets or lengths.");
  if constexpr (check_policy<Policy>() && holds_integers && is_writable<Out>) {
    if constexpr (check_reach<Policy, Groups, Out>()) {
      const Groups& groups = given.value;
      const Out& out = at<0>(outs.arrays);
      const grouping grouped =
          check_conversion(groups.spec(), Target, {detail::footprint_of("out", out), detail::footprint_of(groups)});
      backend<Policy>::template convert<Target>(policy, grouped, groups, out);
    }
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "convert.inl"
#endif
