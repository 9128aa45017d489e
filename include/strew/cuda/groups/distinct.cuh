// Finds the distinct ids of each line, in time and memory that do not depend on how large they are, and with no wait.
//
// Sorted, equal ids form a run. A running total of the places where one starts gives each item the rank of its id, and
// the ranks are sorted ids like any others. Codes of more than 32 bits are sorted a word at a time, the lowest first,
// so that one instance of the sort serves all.
#pragma once

#include "../../core/keys.hpp"
#include "convert.cuh"
#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline constexpr int word_bits = 32;

/// All lines are sorted at once, by their number and then by `code_bits` of code. Checks the ids of the first word.
template <class Lazy = void>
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
template <class Lazy = void>
STREW_DETAIL_KERNEL void fetch_sorted(entries source, uint32_t* places, int64_t* ids) {
  const int64_t index = thread_index();
  if (index >= source.lines() * source.length) return;
  const entry_index at = split_index(places[index], source.lines(), source.length);
  ids[index] = source.values[at.line][at.k];
  if (source.lines() > 1) places[index] = static_cast<uint32_t>(at.k);
}

/// Sorted ids on their way to ranks.
struct id_runs {
  entries sorted;
  key_rule rule;
  int64_t* ranks;                   // May be where the sorted ids are
  const uint32_t* order = nullptr;  // Null if they came sorted
  const int64_t* totals = nullptr;  // For each line, how many runs start before each entry, and then how many in all
};

template <class Lazy = void>
STREW_DETAIL_KERNEL void mark_runs(id_runs runs, uint8_t* starts) {
  const int64_t index = thread_index();
  if (index >= runs.sorted.lines() * runs.sorted.length) return;
  const auto [line, k] = split_index(index, runs.sorted.lines(), runs.sorted.length);
  const integer_line ids = runs.sorted.values[line];
  const int64_t id = ids[k];
  starts[index] = runs.rule.admits(id) && (k == 0 || id != ids[k - 1]) ? 1 : 0;
}

/// Writes the ranks, the ids of at most `room` runs a line, and the number of runs if there is somewhere to.
template <class Lazy = void>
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

/// Leaves the ids in `sorted`, and returns their order.
template <class Word = uint32_t>
const Word* sort_keys(context& ctx, const entries& source, const key_code& code, const id_checker& checker,
                      int64_t* sorted) {
  const int64_t count = source.lines() * source.length;
  if (count > int64_t{UINT32_MAX}) {
    fail<error>({"there are ", count, " ids to sort, but on CUDA they must stay under 2^32: split the call"});
  }
  if (count == 0) return nullptr;
  sort_buffers<Word> buffers = gpu::take_sort_buffers<Word>(ctx, count);
  const int bits = greatest(code.bits() + significant_bits(static_cast<uint64_t>(source.lines() - 1)), 1);
  for (int first = 0; first < bits; first += word_bits) {
    ctx.launch(make_words<Word>, count, source, code, code.bits(), first, checker, buffers.keys[0],
               buffers.positions[0]);
    gpu::radix_sort(ctx, buffers, static_cast<Word>(count), least(bits - first, word_bits));
  }
  ctx.launch(fetch_sorted<Word>, count, source, buffers.positions[0], sorted);
  return buffers.positions[0];
}

/// Checks unsorted ids on the way.
template <class Index>
id_runs find_runs(context& ctx, const entries& source, const key_code& code, const id_checker& checker) {
  const int64_t count = source.lines() * source.length;
  id_runs runs{source, code.rule(), ctx.scratch.take<int64_t>(count)};
  if constexpr (is_kind<Index>(group_kind::index)) {
    runs.order = gpu::sort_keys(ctx, source, code, checker, runs.ranks);
    runs.sorted.values = packed_lines(runs.ranks, source.lines(), source.length);
  }
  auto* starts = ctx.scratch.take<uint8_t>(count);
  ctx.launch(mark_runs<std::void_t<Index>>, count, runs, starts);
  entries marked = source;
  marked.values = packed_lines(starts, source.lines(), source.length);
  runs.totals = gpu::add_up<std::void_t<Index>>(ctx, marked, {});
  return runs;
}

/// Makes a group of each run, and as many empty ones as `grouped` has beyond them.
template <class Lazy = void>
merge_path build_path_of_runs(context& ctx, const id_runs& runs, const grouping& grouped, arena& memory,
                              const integer_lines& distinct, int64_t* counts) {
  ctx.launch(number_runs<Lazy>, entry_count(grouped), runs, grouped.groups, distinct, counts);
  merge_path path = allocate_path(memory, grouped);
  gpu::build_merge_path<Lazy>(ctx, {entries(grouped, packed_lines(runs.ranks, grouped.lines(), grouped.items)), 0},
                              path, {});
  path.order = runs.order;
  return path;
}

/// The sorted ids of a plan's items, read back from its path.
template <class Lazy = void>
integer_lines ids_on_path(context& ctx, const grouping& grouped, const merge_path& path) {
  const integer_lines ids =
      packed_lines(ctx.scratch.take<int64_t>(entry_count(grouped)), grouped.lines(), grouped.items);
  ctx.launch(write_from_path<Lazy>, capped_product(grouped.lines(), path.steps()), path, true,
             conversion_target{ids, {{1}, 0, 0}, {}});
  return ids;
}

/// `index` may be a plan that was made of ids.
template <class Index>
distinct_groups<plan_contents> find_distinct(error_reporter& errors, const grouping& grouped, const Index& index) {
  context& ctx = errors.ctx();
  const int64_t room = room_for_distinct(grouped);
  auto* ids = ctx.scratch.take<int64_t>(grouped.lines() * room);
  auto* counts = ctx.scratch.take<int64_t>(grouped.lines());
  if (grouped.items == 0) ctx.fill(counts, 0, capped_product(grouped.lines(), sizeof(int64_t)));
  distinct_groups<plan_contents> found{ranked(grouped, room), {}, room, ids, counts};
  found.groups.description = plan_spec(found.grouped, {});
  found.groups.is_scratch = true;
  gpu::with_groups(errors, grouped, index, [&](grouper<Index>& given) {
    if constexpr (is_kind<Index>(group_kind::sorted_index)) given.checked_entries();
    if constexpr (grouper<Index>::is_plan)
      given.source().values = gpu::ids_on_path<std::void_t<Index>>(ctx, grouped, given.path());
    const int64_t highest = clamp<int64_t>(grouped.groups - 1, 0, given.source().values.largest());
    const key_code code({key_kind::id, grouped}, key_summary::up_to(static_cast<uint64_t>(highest)));
    const id_runs runs = gpu::find_runs<Index>(ctx, given.source(), code, given.checker());
    found.groups.path = gpu::build_path_of_runs<std::void_t<Index>>(ctx, runs, found.grouped, ctx.scratch,
                                                                    packed_lines(ids, grouped.lines(), room), counts);
  });
  if constexpr (grouper<Index>::is_plan) {
    found.groups.path.order = index.path.order;
    found.groups.path.abort = index.path.abort;
  }
  return found;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
