// The bodies of distinct.cuh.
#pragma once

#include "convert.cuh"
#include "distinct.cuh"
#include "largest_entry.cuh"
#include "merge_sort.cuh"
#include "prefix_sums.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline constexpr int word_bits = 32;

/// Writes the 32 bits from `first_bit` on of each sort key: the line's number, and below it `code_bits` of the id's
/// code. The pass for the lowest word also checks the ids.
template <class...>
STREW_DETAIL_KERNEL void make_words(entries source, key_code code, int code_bits, int first_bit, id_checker checker,
                                    uint32_t* words, uint32_t* places) {
  const int64_t index = thread_index();
  if (index >= source.lines() * source.length) return;
  if (first_bit == 0) places[index] = static_cast<uint32_t>(index);
  const entry_index at = split_index(first_bit == 0 ? index : places[index], source.lines(), source.length);
  const int64_t id = source.values[at.line][at.k];
  if (first_bit == 0) checker.admits(source, at, id);
  const int line_bit = code_bits - first_bit;
  const auto line = static_cast<uint64_t>(at.line);
  words[index] = static_cast<uint32_t>(line_bit <= 0 ? line >> -line_bit
                                                     : line << least(line_bit, int{word_bits}) | code(id) >> first_bit);
}

/// Turns places among all lines into positions in one, and fetches their ids.
template <class...>
STREW_DETAIL_KERNEL void fetch_sorted(entries source, uint32_t* places, int64_t* ids) {
  const int64_t index = thread_index();
  if (index >= source.lines() * source.length) return;
  const entry_index at = split_index(places[index], source.lines(), source.length);
  ids[index] = source.values[at.line][at.k];
  if (source.lines() > 1) places[index] = static_cast<uint32_t>(at.k);
}

STREW_DETAIL_CUDA_COMPILED void add_up_runs(context& ctx, id_runs& runs) {
  entries counts = runs.sorted;
  counts.length = runs.tiles();
  counts.values = packed_lines(runs.tile_runs, counts.lines(), counts.length);
  int64_t* const totals = take_prefix_sums(ctx, counts);
  prefix_sums(ctx, counts, totals, {});
  runs.runs_before = totals;
}

STREW_DETAIL_CUDA_COMPILED void count_runs(context& ctx, id_runs& runs) {
  const int64_t tiles = runs.sorted.lines() * runs.tiles();
  auto* const tile_runs = ctx.scratch.take<int64_t>(tiles);
  ctx.launch(count_tile_runs<>, tiles * warp_size, runs, tile_runs);
  runs.tile_runs = tile_runs;
}

STREW_DETAIL_CUDA_COMPILED id_runs sort_into_runs(context& ctx, const entries& source, const key_code& code,
                                                  const id_checker& checker) {
  const int64_t count = source.lines() * source.length;
  if (count > int64_t{UINT32_MAX}) {
    fail<error>({"there are ", count, " ids to sort, but on CUDA they must stay under 2^32: split the call"});
  }
  auto* const ids = ctx.scratch.take<int64_t>(count);
  id_runs runs{source, code.rule()};
  runs.sorted.values = packed_lines(ids, source.lines(), source.length);
  if (count > 0) {
    sort_buffers buffers(ctx.scratch, count);
    const int bits = greatest(code.bits() + significant_bits(static_cast<uint64_t>(source.lines() - 1)), 1);
    for (int first = 0; first < bits; first += word_bits) {
      ctx.launch(make_words<>, count, source, code, code.bits(), first, checker, buffers.keys[0], buffers.positions[0]);
      radix_sort(ctx, buffers, static_cast<uint32_t>(count), least(bits - first, word_bits));
    }
    ctx.launch(fetch_sorted<>, count, source, buffers.positions[0], ids);
    runs.order = buffers.positions[0];
  }
  return runs;
}

/// Like sort_into_runs, for the ids of a small call, which it does not check. Those in range are at most `highest`.
template <class Key>
id_runs merge_into_runs(context& ctx, const any_groups& index, int64_t highest) {
  id_runs runs{index.source, {key_kind::id, index.grouped}};
  runs.sorted.groups = runs.rule.limit = least(highest + 1, index.grouped.groups);
  const sorted_ids<Key> ids = gpu::merge_sort<Key>(ctx, runs.sorted);
  runs.sorted.values = gpu::packed_lines(ids.keys, index.source.lines(), index.source.length);
  runs.order = ids.positions;
  return runs;
}

STREW_DETAIL_CUDA_COMPILED integer_lines write_ranks(const context& ctx, const id_runs& runs, const grouping& grouped,
                                                     int64_t* ranks, const integer_lines& distinct, int64_t* counts) {
  ctx.launch(number_runs<>, grouped.lines() * runs.tiles() * warp_size, runs, ranks, grouped.groups, distinct, counts);
  return packed_lines(ranks, grouped.lines(), grouped.items);
}

/// Returns a plan in scratch with a group for each run.
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> group_by_runs(context& ctx, const grouping& grouped,
                                                                        id_runs runs) {
  count_runs(ctx, runs);
  if (runs.tiles() > most_summed_tiles) add_up_runs(ctx, runs);
  const int64_t room = room_for_distinct(grouped);
  auto* const ranks = ctx.scratch.take<int64_t>(entry_count(grouped));
  auto* const ids = ctx.scratch.take<int64_t>(grouped.lines() * room);
  auto* const counts = ctx.scratch.take<int64_t>(grouped.lines());
  if (grouped.items == 0) ctx.fill(counts, 0, capped_product(grouped.lines(), sizeof(int64_t)));
  distinct_groups<plan_contents> found{ranked(grouped, room), {}, room, ids, counts};
  found.groups.description = plan_spec(found.grouped, {});
  found.groups.is_scratch = true;
  found.groups.copy = write_ranks(ctx, runs, found.grouped, ranks, packed_lines(ids, grouped.lines(), room), counts);
  found.groups.path.order = runs.order;
  return found;
}

/// Lowers the bound on the ids to the largest of them, if their number of groups is not stated and the call may wait.
/// That spares the radix sort most of its passes, and changes no result. All policies take the same scratch.
STREW_DETAIL_CUDA_COMPILED int64_t tighten_bound(context& ctx, const any_groups& index, int64_t highest) {
  if (index.grouped.groups < size_limit || !(ctx.is_dry_run || ctx.config.waits)) return highest;
  const int64_t largest = largest_entry(ctx, index.source);
  ctx.has_waited = false;
  return ctx.is_dry_run ? highest : clamp<int64_t>(largest, 0, highest);
}

STREW_DETAIL_CUDA_COMPILED id_runs sort_index(context& ctx, const any_groups& index) {
  int64_t highest = clamp<int64_t>(index.grouped.groups - 1, 0, index.source.values.largest());
  if (entry_count(index.grouped) <= most_small_ids) {
    index.check_later();
    return highest + 1 < UINT32_MAX ? gpu::merge_into_runs<uint32_t>(ctx, index, highest)
                                    : gpu::merge_into_runs<uint64_t>(ctx, index, highest);
  }
  highest = tighten_bound(ctx, index, highest);
  const key_code code({key_kind::id, index.grouped}, key_summary::up_to(static_cast<uint64_t>(highest)));
  return sort_into_runs(ctx, index.source, code, index.checker());
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_unsorted(context& ctx, const any_groups& index) {
  return group_by_runs(ctx, index.grouped, sort_index(ctx, index));
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_sorted(context& ctx, const any_groups& index) {
  index.check_later();
  return group_by_runs(ctx, index.grouped, {index.source, {key_kind::id, index.grouped}});
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_plan(context& ctx, const any_groups& index) {
  any_groups sorted = index;
  sorted.source.values = ids_on_path(ctx, index.grouped, path_of_sorted(ctx, index, ctx.scratch));
  distinct_groups<plan_contents> found = distinct_of_sorted(ctx, sorted);
  found.groups.path.order = index.plan->path.order;
  found.groups.path.abort = index.plan->path.abort;
  return found;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
