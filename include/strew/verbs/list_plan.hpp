// The body of order_of and offsets_of.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../core/rows.hpp"
#include "../core/shape_checks.hpp"

namespace strew::detail {

/// Checks the kind of a plan, and that `out` can take its order or its offsets. `highest_value` is that of out's type.
grouping check_plan_list(const group_spec& spec, bool is_order, const footprint& out, int64_t highest_value);

template <bool IsOrder, class Policy, class Plan, class Out>
void list_plan(const Policy& policy, const Plan& groups, const output_list<Out>& outs) {
  constexpr bool holds_integers = is_integer<typename Out::value_type>;
  static_assert(holds_integers, "strew: ids, offsets and lengths must be of an integer type.");
  static_assert(is_plan<Plan>, "strew: order_of and offsets_of need a plan: call make_plan first.");
  if constexpr (check_policy<Policy>() && is_plan<Plan> && holds_integers && is_writable<Out>) {
    const auto& inside = detail::groups_inside(groups);
    if constexpr (check_reach<Policy, plain_t<decltype(inside)>, Out>()) {
      const Out& out = at<0>(outs.arrays);
      const grouping grouped = check_plan_list(inside.spec(), IsOrder, detail::footprint_of("out", out),
                                               to_int64(highest<typename Out::value_type>));
      if constexpr (IsOrder) {
        backend<Policy>::list_order(policy, grouped, inside, out);
      } else {
        backend<Policy>::list_offsets(policy, grouped, inside, out);
      }
    }
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "list_plan.inl"
#endif
