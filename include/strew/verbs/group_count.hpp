// The number of groups that an index implies.
#pragma once

#include "../core/backend.hpp"
#include "../core/groups.hpp"

namespace strew::detail {

/// The largest id of an index, or -1 if none is 0 or more. Padding does not count.
template <class Policy, class Groups>
int64_t largest_id(const Policy& policy, const Groups& groups) {
  const padding_id by_value{groups.padding.is_set, groups.padding.value};
  const id_groups<group_kind::index, decltype(groups.ids)> index{groups.ids, 0, by_value};
  return backend<Policy>::largest_id(policy, standalone_grouping(index.spec(), {}), index);
}

/// The largest id plus one. Throws if that is no valid size.
template <class Policy, class Groups>
int64_t count_groups(const Policy& policy, const Groups& groups) {
  if constexpr (check_policy<Policy>()) {
    if constexpr (check_reach<Policy, Groups>()) {
      const int64_t largest = detail::largest_id(policy, groups);
      if (largest >= size_limit - 1) {
        fail<error>({"index holds an id of ", largest, " or more, but the number of groups must be under 2^62"});
      }
      return largest + 1;
    }
  }
  return 0;
}

}  // namespace strew::detail
