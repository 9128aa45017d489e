// Offsets by running totals.
#pragma once

#include <atomic>

#include "check.hpp"
#include "faults.hpp"
#include "offsets.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Adds the lengths in `part` to `total`, storing each running total if there is somewhere to. Stops at a bad length.
inline fault add_lengths(const id_line& lengths, interval part, int64_t limit, int64_t& total, int64_t* ends) {
  int64_t sum = total;
  for (const id_block block : id_blocks(lengths, part)) {
    for (int64_t i = 0; i < block.size; ++i) {
      if (!in_range(block[i], limit - sum + 1)) return {fault_kind::bad_length, block.first + i, 0, limit};
      sum += block[i];
      if (ends != nullptr) ends[block.first + i] = sum;
    }
  }
  total = sum;
  return {};
}

/// One line of lengths, as a scan in two passes if there are threads to share it.
inline fault scan_lengths(const team& threads, const grouping& grouped, const id_line& lengths, int64_t* offsets) {
  const int64_t parts = least(threads.task_count(), grouped.groups);
  const auto part = [&](int64_t k) { return share(grouped.groups, parts, k); };
  std::atomic<bool> in_parts{threads.size() > 2 && parts > 1};  // Two passes cost two threads as much as one costs one.
  offsets[0] = 0;
  if (in_parts) {
    // A part's sum waits in the offset at which the part ends.
    threads.for_each(parts, [&](int64_t k, int /*worker*/) {
      int64_t& sum = offsets[part(k).last] = 0;
      if (add_lengths(lengths, part(k), grouped.items, sum, nullptr).kind != fault_kind::none) in_parts = false;
    });
    for (int64_t k = 0; in_parts && k < parts; ++k) {
      const int64_t before = offsets[part(k).first];
      int64_t& sum = offsets[part(k).last];
      in_parts = sum <= grouped.items - before;
      if (in_parts) sum += before;
    }
  }
  if (in_parts) {
    threads.for_each(parts, [&](int64_t k, int /*worker*/) {
      int64_t sum = offsets[part(k).first];
      add_lengths(lengths, {part(k).first, part(k).last - 1}, grouped.items, sum, offsets + 1);
    });
  } else {
    int64_t sum = 0;
    const fault found = add_lengths(lengths, {0, grouped.groups}, grouped.items, sum, offsets + 1);
    if (found.kind != fault_kind::none) return found;
  }
  return check_total(grouped, offsets[grouped.groups]);
}

STREW_DETAIL_COMPILED id_lines offsets_of_lengths(const team& all_threads, const id_lines& lengths, int64_t* offsets) {
  const grouping& grouped = lengths.grouped;
  const team threads = team_for_ids(all_threads, lengths);
  const bool by_line = grouped.lines() >= threads.size();
  fault_collector faults(lengths);
  (by_line ? threads : threads.limited_to(1)).for_parts(grouped.lines(), [&](interval lines, int /*worker*/) {
    for (int64_t line = lines.first; line < lines.last; ++line) {
      faults.add(line, scan_lengths(by_line ? threads.limited_to(1) : threads, grouped, lengths.line(line),
                                    offsets + line * (grouped.groups + 1)));
    }
  });
  faults.throw_if_any();
  return packed_ids(grouped, group_kind::offsets, offsets, grouped.groups + 1);
}

/// Writes where some groups start, within a block of sorted ids or at its end.
inline void start_groups(id_block ids, interval groups, int64_t* offsets) {
  if (groups.size() < ids.size / tuning::least_scanned_group) {
    for (int64_t g = groups.first, i = 0; g < groups.last; ++g) {
      while (i < ids.size && ids[i] < g) ++i;
      offsets[g] = ids.first + i;
    }
    return;
  }
  // Each id marks its group, and an empty group then takes the start of the next.
  int64_t start = ids.places().last;
  for (int64_t g = groups.first; g < groups.last; ++g) offsets[g] = start;
  for (int64_t i = ids.size - 1; i >= 0 && ids[i] >= groups.first; --i)
    offsets[least(ids[i], groups.last - 1)] = ids.first + i;
  for (int64_t g = groups.last - 1; g >= groups.first; --g) offsets[g] = start = least(start, offsets[g]);
}

STREW_DETAIL_COMPILED id_lines offsets_of_sorted(const team& threads, const id_lines& index, int64_t* offsets) {
  const grouping& grouped = index.grouped;
  const int64_t m = grouped.groups;
  // Entry n, which stands for "after all groups", closes the groups that remain.
  team_for_ids(threads, index).for_line_parts(grouped.lines(), grouped.items + 1, [&](int64_t line, interval part) {
    const id_line ids = index.line(line);
    int64_t* line_offsets = offsets + line * (m + 1);
    int64_t next = part.first == 0 ? 0 : clamp<int64_t>(ids[part.first - 1], -1, m) + 1;
    for (const id_block block : id_blocks(ids, part)) {
      const int64_t stored = least(block.size, grouped.items - block.first);
      const int64_t last = stored < block.size ? m : least(block[stored - 1], m);
      if (last < next) continue;
      start_groups({block.entries, block.first, stored}, {next, last + 1}, line_offsets);
      next = last + 1;
    }
  });
  return packed_ids(grouped, group_kind::offsets, offsets, m + 1);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
