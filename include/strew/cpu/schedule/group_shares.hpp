// Shares out whole batches and whole groups, and finds the hubs, which are too long for one task.
#pragma once

#include "../ids/id_lines.hpp"
#include "../runtime/team.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The threads that take different batches, and those that share one. One of the two is a single thread.
struct batch_teams {
  team outer;
  team inner;

  /// Threads take whole batches if there are many, or if one is too small to share. 0 bytes are never shared.
  static batch_teams of(const team& all, int64_t batches, int64_t batch_bytes) {
    const team for_one = all.for_bytes(batch_bytes);
    if (batches >= all.task_count() || for_one.size() < least<int64_t>(all.size(), batches))
      return {all.limited_to(batches), all.limited_to(1)};
    return {all.limited_to(1), for_one};
  }
};

/// The groups of one of so many tasks with about equal work. A group costs as much as `group_cost` more items.
inline interval share_groups(const id_line& offsets, int64_t groups, int64_t group_cost, int64_t tasks, int64_t task) {
  const int64_t first = offsets[0];
  const auto cost_before = [&](int64_t g) { return offsets[g] - first + g * group_cost; };
  const auto group_at = [&](int64_t cost) {
    return first_where(0, groups, [&](int64_t g) { return cost_before(g) >= cost; });
  };
  const interval part = share(cost_before(groups), tasks, task);
  return {group_at(part.first), group_at(part.last)};
}

/// Calls f(group) for each group of more than `longest` items. It leaps over groups that together have no more.
template <class F>
void for_each_hub(const id_line& offsets, int64_t groups, int64_t longest, const F& f) {
  for (int64_t group = 0; group < groups;) {
    const int64_t reach = offsets[group] + longest;
    if (offsets[group + 1] > reach) {
      f(group++);
    } else {
      group = first_where(group + 1, groups, [&](int64_t g) { return offsets[g + 1] > reach; });
    }
  }
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
