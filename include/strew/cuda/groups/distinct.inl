// The bodies of distinct.cuh.
#pragma once

#include "build_merge_path.cuh"
#include "convert.cuh"
#include "distinct.cuh"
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

/// Writes 1 where a run starts, and 0 elsewhere.
template <class...>
STREW_DETAIL_KERNEL void mark_runs(id_runs runs, uint8_t* starts) {
  const int64_t index = thread_index();
  if (index >= runs.sorted.lines() * runs.sorted.length) return;
  const auto [line, k] = split_index(index, runs.sorted.lines(), runs.sorted.length);
  const integer_line ids = runs.sorted.values[line];
  const int64_t id = ids[k];
  starts[index] = runs.rule.admits(id) && (k == 0 || id != ids[k - 1]) ? 1 : 0;
}

/// Writes the ranks, the ids of at most `room` runs a line, and the number of runs unless `counts` is null.
template <class...>
STREW_DETAIL_KERNEL void number_runs(id_runs runs, int64_t room, integer_lines distinct, int64_t* counts) {
  const int64_t index = thread_index();
  if (index >= runs.sorted.lines() * runs.sorted.length) return;
  const auto [line, k] = split_index(index, runs.sorted.lines(), runs.sorted.length);
  const int64_t id = runs.sorted.values[line][k];
  const int64_t before = runs.totals[index + line];
  const int64_t after = runs.totals[index + line + 1];
  // Items with no group stand before all runs or after them.
  runs.ranks[index] = runs.rule.admits(id) || after == 0 ? after - 1 : room;
  if (after > before && before < room) distinct[line].set(before, id);
  if (k == runs.sorted.length - 1 && counts != nullptr) counts[line] = after;
}

/// Fills in runs.totals.
STREW_DETAIL_CUDA_COMPILED void count_runs(context& ctx, id_runs& runs) {
  entries starts = runs.sorted;
  const int64_t count = starts.lines() * starts.length;
  auto* const flags = ctx.scratch.take<uint8_t>(count);
  ctx.launch(mark_runs<>, count, runs, flags);
  starts.values = packed_lines(flags, starts.lines(), starts.length);
  int64_t* const totals = take_prefix_sums(ctx, starts);
  prefix_sums(ctx, starts, totals, {});
  runs.totals = totals;
}

STREW_DETAIL_CUDA_COMPILED id_runs sort_into_runs(context& ctx, const entries& source, const key_code& code,
                                                  const id_checker& checker) {
  const int64_t count = source.lines() * source.length;
  if (count > int64_t{UINT32_MAX}) {
    fail<error>({"there are ", count, " ids to sort, but on CUDA they must stay under 2^32: split the call"});
  }
  id_runs runs{source, code.rule(), ctx.scratch.take<int64_t>(count)};
  runs.sorted.values = packed_lines(runs.ranks, source.lines(), source.length);
  if (count > 0) {
    sort_buffers buffers(ctx.scratch, count);
    const int bits = greatest(code.bits() + significant_bits(static_cast<uint64_t>(source.lines() - 1)), 1);
    for (int first = 0; first < bits; first += word_bits) {
      ctx.launch(make_words<>, count, source, code, code.bits(), first, checker, buffers.keys[0], buffers.positions[0]);
      radix_sort(ctx, buffers, static_cast<uint32_t>(count), least(bits - first, word_bits));
    }
    ctx.launch(fetch_sorted<>, count, source, buffers.positions[0], runs.ranks);
    runs.order = buffers.positions[0];
  }
  count_runs(ctx, runs);
  return runs;
}

STREW_DETAIL_CUDA_COMPILED merge_path build_path_of_runs(const context& ctx, const id_runs& runs,
                                                         const grouping& grouped, arena& memory,
                                                         const integer_lines& distinct, int64_t* counts) {
  ctx.launch(number_runs<>, entry_count(grouped), runs, grouped.groups, distinct, counts);
  merge_path path = allocate_path(memory, grouped);
  build_merge_path(ctx, entries(grouped, packed_lines(runs.ranks, grouped.lines(), grouped.items)), path);
  path.order = runs.order;
  return path;
}

/// Returns a plan in scratch with a group for each run.
STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> group_by_runs(context& ctx, const grouping& grouped,
                                                                        const id_runs& runs) {
  const int64_t room = room_for_distinct(grouped);
  auto* const ids = ctx.scratch.take<int64_t>(grouped.lines() * room);
  auto* const counts = ctx.scratch.take<int64_t>(grouped.lines());
  if (grouped.items == 0) ctx.fill(counts, 0, capped_product(grouped.lines(), sizeof(int64_t)));
  distinct_groups<plan_contents> found{ranked(grouped, room), {}, room, ids, counts};
  found.groups.description = plan_spec(found.grouped, {});
  found.groups.is_scratch = true;
  found.groups.path =
      build_path_of_runs(ctx, runs, found.grouped, ctx.scratch, packed_lines(ids, grouped.lines(), room), counts);
  return found;
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_unsorted(context& ctx, const any_groups& index) {
  const int64_t highest = clamp<int64_t>(index.grouped.groups - 1, 0, index.source.values.largest());
  const key_code code({key_kind::id, index.grouped}, key_summary::up_to(static_cast<uint64_t>(highest)));
  return group_by_runs(ctx, index.grouped, sort_into_runs(ctx, index.source, code, index.checker()));
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> distinct_of_sorted(context& ctx, const any_groups& index) {
  index.check_later();
  id_runs runs{index.source, {key_kind::id, index.grouped}, ctx.scratch.take<int64_t>(entry_count(index.grouped))};
  count_runs(ctx, runs);
  return group_by_runs(ctx, index.grouped, runs);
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
