// Ranks ids: by a set of bits where that is small, and else by sorting.
#pragma once

#include "check.hpp"
#include "distinct.hpp"
#include "id_set.hpp"
#include "id_sorter.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED distinct_groups<const int64_t*> rank_ids(const host_context& context, const id_lines& index,
                                                               const settings& asked, scratch_pile& lasting) {
  const grouping& grouped = index.grouped;
  check_unless_trusted(context.threads, index, asked);
  const int64_t room = room_for_distinct(grouped);
  auto* const all_ranks = lasting.take<int64_t>(grouped.lines() * grouped.items);
  auto* const all_ids = lasting.take<int64_t>(grouped.lines() * room);
  auto* const counts = lasting.take<int64_t>(grouped.lines());
  int64_t most = 0;
  const auto rank_lines = [&](auto&& ranker) {
    for (int64_t line = 0; line < grouped.lines(); ++line) {
      // Sorted ids must give sorted ranks, also where they are out of range.
      counts[line] = ranker.rank(index.line(line), all_ranks + line * grouped.items, all_ids + line * room, room);
      most = greatest(most, counts[line]);
    }
  };
  id_set::suits(grouped) ? rank_lines(id_set(context, index)) : rank_lines(id_sorter(context, index));
  return {ranked(grouped, most), all_ranks, room, all_ids, counts};
}

STREW_DETAIL_COMPILED distinct_groups<host_plan> rank_plan(const host_plan& stored, const grouping& grouped,
                                                           scratch_pile& lasting) {
  distinct_groups<host_plan> found{grouped, stored, 0, nullptr, nullptr};
  if (stored.stored_kind != group_kind::sorted_index) return found;
  auto* const all_ranks = lasting.take<int64_t>(grouped.lines() * grouped.items);
  found.grouped.groups = 0;
  found.groups.ids = {stored.ids, all_ranks};
  for (int64_t line = 0; line < grouped.lines(); ++line) {
    const int64_t* const ids = stored.ids.get() + line * grouped.items;
    int64_t* const ranks = all_ranks + line * grouped.items;
    int64_t count = 0;
    for (int64_t i = 0; i < grouped.items; ++i) {
      const bool has_group = in_range(ids[i], grouped.groups);
      count += has_group && (i == 0 || ids[i] != ids[i - 1]) ? 1 : 0;
      ranks[i] = has_group ? count - 1 : ids[i] < 0 ? -1 : grouped.items;
    }
    found.grouped.groups = greatest(found.grouped.groups, count);
  }
  return found;
}

STREW_DETAIL_COMPILED distinct_groups<const int64_t*> rank_present(
    const host_context& context, const problem& call, const id_lines& index,
    function_ref<void(const batch_index&, interval, bool* is_present)> find_present, scratch_pile& lasting) {
  check_unless_trusted(context.threads, index, call.asked);
  const scratch memory(context, capped_product(call.grouped.items, sizeof(int64_t)));
  auto* const kept = memory.data<int64_t>();
  team_for_ids(context.threads, index).for_parts(call.grouped.items, [&](interval part, int /*worker*/) {
    for (const id_block block : id_blocks(index.line(0), part)) {
      bool is_present[tuning::block] = {};
      for (int64_t b = 0; b < call.merged.batches; ++b) find_present(call.merged.locate(b), block.places(), is_present);
      for (int64_t i = 0; i < block.size; ++i) kept[block.first + i] = is_present[i] ? block[i] : -1;
    }
  });
  return rank_ids(context, packed_ids(call.grouped, group_kind::index, kept, call.grouped.items), call.asked, lasting);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
