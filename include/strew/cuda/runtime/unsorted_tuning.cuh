// The tuning constants for unsorted ids: of the merge sort, the ranking of ids and the atomic kernel.
#pragma once

#include "config.cuh"

namespace strew::detail::gpu {

/// The ids that a thread of the tile sort takes. An odd number keeps the threads in different banks of shared memory.
inline constexpr int sorted_per_thread = 7;
inline constexpr int sort_tile = sorted_per_thread * block_size;

/// The most runs that one launch merges. An id is searched for in each of the others.
inline constexpr int merge_fan = 8;

/// The keys of another run that a block of a merge keeps in shared memory: twice as many as it needs on average.
inline constexpr int longest_merge_window = 2 * block_size;

/// A call is small if two merges sort its ids. Its launches then cost more than its memory traffic.
inline constexpr int64_t most_small_ids = int64_t{sort_tile} * merge_fan * merge_fan;

/// The sorted ids that a warp ranks, and the most such tiles whose counts it adds up itself, to save a scan's launches.
inline constexpr int rank_tile = staged_entries * warp_size;
inline constexpr int64_t most_summed_tiles = most_small_ids / rank_tile;

/// The columns of a vector atomic.
inline constexpr int atomic_pack_columns = 4;

/// The most lanes that share an item, with a column each or with a pack each. Wider teams would merge fewer items.
inline constexpr int widest_column_team = 16;
inline constexpr int widest_pack_team = 8;

/// The items over which a warp keeps its commonest id. Short tiles give more warps, and long ones fewer atomics on a
/// hub, so they grow as long as `atomic_warps`, enough for the largest GPUs, remain.
inline constexpr int shortest_atomic_tile = STREW_DETAIL_TUNED(SHORTEST_ATOMIC_TILE, 2 * warp_size);
inline constexpr int64_t atomic_warps = STREW_DETAIL_TUNED(ATOMIC_WARPS, 8192);

/// Under any_order(), wider rows than widest_atomic_row go by atomics if their table has at most this size, which the
/// L2 cache of a large GPU holds. Outside the cache, each atomic reads and writes memory, and a sort moves less.
inline constexpr int64_t most_cached_table_bytes = STREW_DETAIL_TUNED(MOST_CACHED_TABLE_BYTES, 32 << 20);

// The constants below enter into the bits of sums in fixed point, so nothing about the device may enter into them.

/// The widest rows that go by atomics at any size. Up to there, the 70 bytes an item that a sort moves cost more.
inline constexpr int widest_atomic_row = STREW_DETAIL_TUNED(WIDEST_ATOMIC_ROW, 8);

/// The most groups for each item that go by atomics. With more, a sort is cheaper than their state table.
inline constexpr int most_atomic_groups_per_item = 4;

/// The most sums that are kept in fixed point. Each has 12 busy bytes, so with more, most atomics would miss the cache.
inline constexpr int64_t most_fixed_point_sums = STREW_DETAIL_TUNED(MOST_FIXED_POINT_SUMS, 1 << 23);

/// A small table is copied, as long as all copies hold no more than `spread_states`, to spread the atomics. Stretches
/// of longest_atomic_tile items take the copies in turn.
inline constexpr int most_table_copies = 32;
inline constexpr int64_t spread_states = int64_t{1} << 15;
inline constexpr int longest_atomic_tile = 16 * warp_size;

}  // namespace strew::detail::gpu
