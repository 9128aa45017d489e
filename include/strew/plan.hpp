// Work on groups that can be done once for many calls.
#pragma once

#include "core/backend.hpp"
#include "core/graph_parts.hpp"
#include "core/groups.hpp"
#include "core/keyed_plan.hpp"
#include "core/keys.hpp"
#include "verbs/group_count.hpp"
#include "verbs/list_plan.hpp"

namespace strew {

/// The largest id plus one, or 0 if no id is 0 or more. The index may have any rank, and padding does not count. Always
/// waits for the result.
template <class Policy, class Index>
std::int64_t group_count(const Policy& policy, const Index& index) {
  return detail::count_groups(policy, detail::make_groups<detail::group_kind::index>(index));
}

/// Checks, sorts and copies the groups once. The plan serves as groups in any call under a policy of the same back end.
///
/// - An index that does not state its number of groups gets group_count(policy, index).
/// - Of the options, dim(k), skip_out_of_range() and unchecked() apply. A plan of rank 1 serves along any axis.
/// - Throws as reduce does, but that offsets and lengths meet the number of items only in the calls that use the plan.
template <class Policy, class Groups>
auto make_plan(const Policy& policy, const Groups& groups, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    using given_type = detail::borrowed_t<Groups>;
    if constexpr (detail::is_plan<Groups>) {
      return groups;
    } else if constexpr (detail::is_graph_part<given_type>) {
      return detail::borrowed(groups).contents->by_target;
    } else if constexpr (detail::check_reach<Policy, given_type>()) {
      const given_type& given = detail::borrowed(groups);
      const detail::settings& asked = detail::access::inside(opts);
      detail::group_spec spec = given.spec();
      if constexpr (detail::is_per_item(given_type::kind)) {
        if (!spec.count) spec.count = detail::count_groups(policy, given);
      }
      const detail::grouping grouped = detail::standalone_grouping(spec, asked);
      return detail::backend<Policy>::make_plan(policy, grouped, asked, given);
    }
  }
}

/// A keyed_plan, with a group for each distinct key. Its keys() ascend, and have the type of those given.
///
/// - Time and memory are proportional to the number of keys, whatever their values.
/// - Throws shape_error unless the keys are one line, along the reduced axis.
/// - Always waits, since group_count() must be known. Inside scratch_bytes, no key is taken to repeat.
template <class Policy, class Key, class Index>
auto make_plan(const Policy& policy, const detail::owning<detail::key_groups<Key, Index>>& keys,
               const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>()) {
    if constexpr (detail::check_reach<Policy, Index>()) {
      const detail::settings& asked = detail::access::inside(opts);
      detail::grouping grouped = detail::standalone_grouping(keys.value.index.spec(), asked);
      grouped.name = "keys";
      if (grouped.lines() != 1) {
        detail::fail<shape_error>(
            {"keys has shape ", to_text(grouped.ids), ", but by_key needs one line: flatten them"});
      }
      return detail::backend<Policy>::make_keyed_plan(policy, grouped, asked, keys.value);
    }
  }
}

/// Writes the positions of a plan's n items, by group and then by position. Those that an unsorted index skips come
/// last.
///
/// - The plan must be of an index of rank 1, or of keys.
/// - Throws shape_error for any other plan, or unless `out` is [n], of an integer type that holds n.
template <class Policy, class Plan, class Out>
void order_of(const Policy& policy, const Plan& groups, Out&& out) {
  detail::list_plan<true>(policy, groups, detail::as_outputs(out));
}

/// Writes a plan's m + 1 offsets: group g has the items order[offsets[g]] up to order[offsets[g + 1]]. Throws likewise.
template <class Policy, class Plan, class Out>
void offsets_of(const Policy& policy, const Plan& groups, Out&& out) {
  detail::list_plan<false>(policy, groups, detail::as_outputs(out));
}

}  // namespace strew
