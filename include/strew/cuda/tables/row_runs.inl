// The sort of row_runs.cuh. One sort serves all tables, by keys that number the rows of them all.
#pragma once

#include "row_runs.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Writes the key and the bag of each look-up, and counts it in its bag's size unless those are null.
template <class...>
STREW_DETAIL_KERNEL void list_row_keys(table_ids ids, int64_t dropped, abort_flag abort, int64_t* keys, int64_t* bags,
                                       atomic_word* bag_sizes) {
  const int64_t item = thread_index();
  int64_t bag = -1;
  if (item < ids.bags.items) {
    const table_row found = abort.is_set() ? table_row{-1, 0} : ids[item];
    if (found.feature >= 0) bag = ids.bags.bag_of(item, found.feature);
    keys[item] = bag < 0 ? dropped : ids.tables[found.feature].first_key + found.row;
    bags[item] = bag;
  }
  if (bag_sizes == nullptr) return;
  const lane_mask alike = __match_any_sync(all_lanes, static_cast<atomic_word>(bag));
  if (bag >= 0 && lowest_bit(alike) == lane_index())
    atomicAdd(bag_sizes + bag, static_cast<atomic_word>(__popc(alike)));
}

STREW_DETAIL_CUDA_COMPILED sorted_lookups sort_lookups(context& ctx, error_reporter& errors, const table_list& tables,
                                                       const table_ids& ids, bool counts_bags) {
  const int64_t count = ids.bags.items;
  const int64_t bag_count = ids.bags.features * ids.bags.batch;
  auto* const keys = ctx.scratch.take<int64_t>(count);
  auto* const bags = ctx.scratch.take<int64_t>(count);
  auto* const bag_sizes = counts_bags ? ctx.scratch.take<atomic_word>(bag_count) : nullptr;
  if (counts_bags) ctx.fill(bag_sizes, 0, capped_product(bag_count, sizeof(atomic_word)));
  ctx.launch(list_row_keys<>, count, ids, tables.keys, errors.abort(), keys, bags, bag_sizes);

  const grouping by_key{group_kind::index, vector_geometry(count, 1), 0, count, tables.keys, 0, true};
  const id_runs runs = sort_index(ctx, {by_key, entries(by_key, packed_lines(keys, 1, count)), &errors});
  const int anchor_shift =
      team_shift_for(clamp<int64_t>(tables.widest / slot_columns_per_item, closest_anchors, inner_piece_terms));
  return {ids.tables, count, ids.bags.batch, tables.keys, anchor_shift, first_line(runs.sorted.values),
          runs.order, bags,  bag_sizes};
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
