// Makes a plan with a group for each distinct key.
#pragma once

#include "../../core/keyed_plan.hpp"
#include "distinct.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// For one line of keys.
template <class Key>
keyed_plan<Key, plan> build_keyed_plan(const context& policy, const id_table& source, key_kind kind,
                                       const settings& asked) {
  const id_line entries = source.line(0);
  run_finder runs(policy, source, kind);
  auto order = uninitialised_ids(source.grouped.items);
  grouping grouped = source.grouped;
  grouped.groups = runs.sort(entries, order.get());

  auto offsets = uninitialised_ids(grouped.groups + 1);
  const std::shared_ptr<Key> keys(new Key[static_cast<size_t>(grouped.groups)], std::default_delete<Key[]>());
  runs.for_each(
      [entries, starts = offsets.get(), from = order.get(), to = keys.get()](int64_t i, int64_t run, bool is_first) {
        if (!is_first) return;
        starts[run] = i;
        to[run] = static_cast<Key>(entries[from[i]]);
      });
  offsets.get()[grouped.groups] = runs.kept();

  host_plan made{plan_spec(grouped, asked), group_kind::offsets, grouped.groups + 1, std::move(offsets),
                 std::move(order)};
  return access::make<keyed_plan<Key, plan>>(access::make<plan>(std::make_shared<host_plan>(std::move(made))), keys);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
