// The CPU back end's side of core/backend.hpp: erases the types that it can, and picks the pass.
#pragma once

#include <optional>

#include "../core/backend.hpp"
#include "batches.hpp"
#include "choose_kernels.hpp"
#include "convert.hpp"
#include "gather.hpp"
#include "plan.hpp"
#include "policy.hpp"
#include "sorted_pass.hpp"
#include "unsorted_pass.hpp"

namespace strew::detail {
namespace STREW_DETAIL_CPU {

template <group_kind Kind, class Ids>
id_table table_of(const grouping& how, const id_groups<Kind, Ids>& groups) {
  return {how, source_of(groups.ids.first)};
}

inline id_table table_of(const grouping& how, const equal_groups& /*groups*/) { return {how, counting_source()}; }

/// Calls f with the groups as an index, offsets or starts.
template <class Groups>
void with_id_table(const context& policy, const grouping& how, const Groups& groups,
                   function_ref<void(const id_table&)> f) {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    f(plan_table(policy.threads, groups, how));
  } else if constexpr (Groups::kind == group_kind::size) {
    f(equal_groups_table(how));
  } else if constexpr (Groups::kind == group_kind::lengths) {
    const scratch offsets(policy, capped_product(offset_count(how), sizeof(int64_t)));
    f(offsets_of_lengths(policy.threads, table_of(how, groups), offsets.data<int64_t>()));
  } else {
    f(table_of(how, groups));
  }
}

/// Whether such groups can come out of with_id_table as that kind. Only the passes that a call can take are compiled.
template <class Groups>
constexpr bool may_become(group_kind kind) {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    return kind != group_kind::index;
  } else {
    return is_per_item(Groups::kind) ? kind == Groups::kind : kind == group_kind::offsets;
  }
}

template <class Groups>
constexpr item_order order_of() {
  if (std::is_same_v<Groups, host_plan>) return item_order::by_plan;
  if (may_become<Groups>(group_kind::index)) return item_order::by_ids;
  return may_become<Groups>(group_kind::offsets) ? item_order::by_runs : item_order::by_runs_or_ids;
}

template <class Groups, class Items, class Reducer, class... Outputs>
void reduce_table(const context& policy, const problem& call, const id_table& ids, const Items& items,
                  const Reducer& reducer, const writer<Outputs...>& out) {
  constexpr bool is_sorted = !may_become<Groups>(group_kind::index);
  constexpr item_order order = order_of<Groups>();
  const typed_call<Items, Reducer, writer<Outputs...>> typed{items, reducer, out, call.how.items, call.merged.width};
  const kernel_chooser<order, Items, Reducer, Outputs...> chosen(typed, call.merged, ids.order != nullptr);
  if constexpr (!is_sorted) run_batches<unsorted_pass>(policy, call, ids, chosen.kernels());
  if constexpr (may_become<Groups>(group_kind::sorted_index)) {
    if (is_per_item(ids.how.kind)) run_batches<sorted_pass<index_runs>>(policy, call, ids, chosen.kernels());
  }
  if constexpr (may_become<Groups>(group_kind::offsets)) {
    if (!is_per_item(ids.how.kind)) run_batches<sorted_pass<offset_runs>>(policy, call, ids, chosen.kernels());
  }
}

struct host_backend {
  static constexpr bool reaches_device = false;

  template <class Policy, class Items, class Groups, class Reducer, class Writer>
  static void reduce(const Policy& chosen, const problem& call, const Items& items, const Groups& groups,
                     const Reducer& reducer, const Writer& out) {
    access::inside(chosen).use([&](const context& policy) {
      with_id_table(policy, call.how, groups,
                    [&](const id_table& ids) { reduce_table<Groups>(policy, call, ids, items, reducer, out); });
    });
  }

  template <class Policy, class Source, class Groups, class Out>
  static void gather(const Policy& chosen, const problem& call, const Source& per_group, const Groups& groups,
                     const Out& out) {
    const auto kernel = [&](const batch_index& batch, const item_list& list) {
      return gather_rows(per_group[batch], out[batch], call.merged.width, list);
    };
    access::inside(chosen).use([&](const context& policy) {
      with_id_table(policy, call.how, groups, [&](const id_table& ids) {
        run_gather(policy.threads, call, ids, sizeof(typename Out::value_type), kernel);
      });
    });
  }

  template <class Policy, class Groups>
  static plan make_plan(const Policy& chosen, const grouping& how, const settings& asked, const Groups& groups) {
    std::optional<plan> made;
    access::inside(chosen).use([&](const context& policy) { made = build_plan(policy, table_of(how, groups), asked); });
    return *made;
  }

  template <class Policy, class Groups>
  static int64_t largest_id(const Policy& chosen, const grouping& how, const Groups& groups) {
    int64_t largest = -1;
    access::inside(chosen).use(
        [&](const context& policy) { largest = cpu::largest_id(policy.threads, table_of(how, groups)); });
    return largest;
  }

  template <group_kind Target, class Policy, class Groups, class Out>
  static void convert(const Policy& chosen, const grouping& how, const Groups& groups, const Out& out) {
    const auto store = [&](int64_t offset, int64_t stride, const int64_t* values, int64_t count) {
      for (int64_t i = 0; i < count; ++i) one_lane<>::store(out.first + offset, i, stride, values[i]);
    };
    const id_sink sink{out.shape, to_int64(highest<typename Out::value_type>), store};
    access::inside(chosen).use(
        [&](const context& policy) { convert_groups(policy, table_of(how, groups), Target, sink); });
  }
};

}  // namespace STREW_DETAIL_CPU

template <class Resources>
struct backend<cpu::sequenced_policy<Resources>> : cpu::host_backend {};

template <class Executor, class Allocator>
struct backend<cpu::parallel_policy<Executor, Allocator>> : cpu::host_backend {};

}  // namespace strew::detail
