// Groups items by their distinct ids, and lists those for the user. An id that only dropped items have is not one.
#pragma once

#include "distinct.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// For one line of ids. `find_present` raises the flags of those among some items that a batch has.
STREW_DETAIL_NOINLINE inline distinct_groups<const int64_t*> rank_present(
    const context& policy, const problem& call, const id_table& table,
    function_ref<void(const batch_index&, interval, bool* is_present)> find_present, scratch_pile& lasting) {
  check_unless_trusted(policy.threads, table, call.asked);
  const scratch memory(policy, capped_product(call.grouped.items, sizeof(int64_t)));
  auto* const kept = memory.data<int64_t>();
  team_for_ids(policy.threads, table).for_parts(call.grouped.items, [&](interval part, int /*worker*/) {
    for_blocks(table.line(0), part, [&](const int64_t* ids, interval block) {
      bool is_present[tuning::block] = {};
      for (int64_t b = 0; b < call.merged.batches; ++b) find_present(call.merged.locate(b), block, is_present);
      for (int64_t i = 0; i < block.size(); ++i) kept[block.first + i] = is_present[i] ? ids[i] : -1;
    });
  });
  return rank_ids(policy, packed_table(call.grouped, group_kind::index, kept, call.grouped.items), call.asked, lasting);
}

template <class Items, class Ids, class Count>
auto compact_ids(const context& policy, const problem& call, const id_table& table, const Items& items,
                 const Ids& distinct, const Count& count, scratch_pile& lasting) {
  const auto find_present = [&](const batch_index& batch, interval block, bool* is_present) {
    const auto rows = items[batch];
    for (int64_t i = 0; i < block.size(); ++i) is_present[i] = either(is_present[i], rows.has(block.first + i));
  };
  const auto found = rank_present(policy, call, table, find_present, lasting);
  for (int64_t k = 0; k < distinct.shape.extent[0]; ++k)
    one_lane<>::store(distinct.first, k, distinct.shape.stride[0], k < *found.counts ? found.ids[k] : -1);
  one_lane<>::store(count.first, 0, 0, *found.counts);
  return as_groups<group_kind::index>(found);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
