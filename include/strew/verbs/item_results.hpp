// What the verbs share whose result has a row for each item, and none for a group: softmax, argsort and the scans.
#pragma once

#include "../core/shape_checks.hpp"
#include "../items/place.hpp"
#include "group_count.hpp"

namespace strew::detail {

/// The number of groups that offsets, starts, lengths or by_size make of `items` items along `axis`.
int64_t count_runs(const group_spec& spec, settings asked, int axis, int64_t items);

/// The number of groups, for a call that has no array with a row for each. Finding the largest id would make a GPU's
/// host wait, so there every id below size_limit is a group.
template <class Policy, class Groups>
int64_t implied_group_count(const Policy& policy, const Groups& groups, const settings& asked, int axis,
                            int64_t items) {
  const group_spec spec = groups.spec();
  if (spec.count) return *spec.count;
  if constexpr (has_ids<Groups>) {
    return backend<Policy>::reaches_device ? size_limit : least(detail::largest_id(policy, groups), size_limit - 1) + 1;
  } else {
    return count_runs(spec, asked, axis, items);
  }
}

template <class Groups>
using fixed_kind_t = decltype(Groups::kind);

/// Whether groups may have an id for each item. The type of a plan does not tell.
template <class Groups>
inline constexpr bool may_have_ids = has_ids<Groups> || !detected<fixed_kind_t, Groups>;

/// Whether a table with so many rows would take more scratch than ranking the ids, which leaves out empty groups.
bool has_too_many_rows(int64_t rows, const grouping& grouped, const geometry& items);

/// Places the items, and checks them against `out` and the groups, of which `ids` is the memory. Returns the settings
/// of the steps.
template <class Items, class Out>
settings check_item_results(Items& items, int axis, const footprint& ids, const char* name, const Out& out,
                            settings asked) {
  asked.include_self = asked.keep_empty = false;
  detail::place_like(out.shape, items, axis, asked);
  argument_list arguments;
  arguments.add_rows(detail::footprint_of(name, out));
  detail::list_inputs(items, arguments);
  arguments.add(ids);
  check_same_extents(name, out.shape, "the items", items.shape);
  asked.out_name = name;
  asked.overwrites_input = check_overlap_in_step(arguments, 1);
  return asked;
}

/// Calls f(grouping, groups), with ids that are few among many replaced by their ranks.
template <class Steps, class Groups, class F>
void with_dense_ids([[maybe_unused]] Steps& steps, const grouping& grouped, [[maybe_unused]] const settings& asked,
                    const Groups& groups, [[maybe_unused]] const geometry& items, const F& f) {
  if constexpr (may_have_ids<Groups>) {
    if (is_per_item(grouped.kind) && has_too_many_rows(grouped.groups, grouped, items)) {
      const auto ranks = steps.distinct({grouped, {}, asked}, groups);
      return f(ranks.grouped, ranks.groups);
    }
  }
  f(grouped, groups);
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "item_results.inl"
#endif
