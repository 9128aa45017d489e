// Offsets from lengths and from sorted ids, and ids from offsets.
#pragma once

#include "../runtime/scratch.hpp"
#include "check.hpp"
#include "id_lines.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

inline int64_t offset_count(const grouping& grouped) { return capped_product(grouped.lines(), grouped.groups + 1); }

/// Adds the lengths in `part` to `total`, storing each running total if there is somewhere to. Stops at a bad length.
inline fault add_lengths(const id_line& lengths, interval part, int64_t limit, int64_t& total, int64_t* ends) {
  int64_t buffer[tuning::block];
  int64_t sum = total;
  for (int64_t first = part.first; first < part.last; first += tuning::block) {
    const int64_t count = least(tuning::block, part.last - first);
    const int64_t* entries = lengths.read(first, count, buffer);
    for (int64_t i = 0; i < count; ++i) {
      if (!in_range(entries[i], limit - sum + 1)) return {fault_kind::bad_length, first + i, 0, limit};
      sum += entries[i];
      if (ends != nullptr) ends[first + i] = sum;
    }
  }
  total = sum;
  return {};
}

inline fault check_total(const grouping& grouped, int64_t total) {
  if (grouped.items == unknown_items || total == grouped.items) return {};
  return {total < grouped.items ? fault_kind::short_lengths : fault_kind::bad_length,
          greatest<int64_t>(grouped.groups - 1, 0), total, grouped.items};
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

/// Fills offset_count(how) offsets. Throws for a bad length.
inline id_table offsets_of_lengths(const team& all_threads, const id_table& lengths, int64_t* offsets) {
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
  return packed_table(grouped, group_kind::offsets, offsets, grouped.groups + 1);
}

/// Fills offset_count(how) offsets from ids that have been checked. Skipped ids end up outside the offsets.
inline id_table offsets_of_sorted(const team& threads, const id_table& index, int64_t* offsets) {
  const grouping& grouped = index.grouped;
  const int64_t m = grouped.groups;
  // Entry n, which stands for "after all groups", closes the groups that remain.
  team_for_ids(threads, index).for_line_parts(grouped.lines(), grouped.items + 1, [&](int64_t line, interval part) {
    const id_line ids = index.line(line);
    int64_t* line_offsets = offsets + line * (m + 1);
    int64_t next = part.first == 0 ? 0 : clamp<int64_t>(ids[part.first - 1], -1, m) + 1;
    int64_t buffer[tuning::block];
    for (int64_t first = part.first; first < part.last; first += tuning::block) {
      const int64_t count = least(tuning::block, part.last - first);
      const int64_t* entries = ids.read(first, count, buffer);
      for (int64_t i = 0; i < count; ++i) {
        const int64_t group = first + i == grouped.items ? m : least(entries[i], m);
        while (next <= group) line_offsets[next++] = first + i;
      }
    }
  });
  return packed_table(grouped, group_kind::offsets, offsets, m + 1);
}

/// The groups of consecutive items, from checked offsets: -1 before the first group, and m after the
/// last.
class offset_expander {
 public:
  /// What an array for a block of ids must hold.
  static constexpr int64_t room = tuning::block + ids_per_line;

  offset_expander(const id_line& offsets, int64_t groups, int64_t first_item)
      : offsets_(offsets),
        groups_(groups),
        item_(first_item),
        group_(first_where(0, groups + 1, [&](int64_t g) { return offsets[g] > first_item; }) - 1) {}

  /// Writes `base` plus the groups of the next `count` items, which are at most a block.
  void next(int64_t count, int64_t* ids, int64_t base = 0) {
    int64_t buffer[tuning::block];
    int64_t filled = 0;
    while (group_ < groups_) {
      const int64_t block = least(least(tuning::block, count), groups_ - group_);
      const int64_t* ends = offsets_.read(group_ + 1, block, buffer);
      const int64_t first_id = base + group_;
      const int64_t item = item_;
      int64_t passed = 0;
      for (; passed < block && in_range(ends[passed] - item, count); ++passed) {
        const int64_t end = ends[passed] - item;
        fill(ids, std::exchange(filled, end), end, first_id + passed);
      }
      group_ += passed;
      if (passed < block) break;
    }
    fill(ids, filled, count, base + group_);
    item_ += count;
  }

 private:
  /// Writes too many, for the next group to overwrite, so that a short one takes no branch on its size.
  static void fill(int64_t* ids, int64_t first, int64_t last, int64_t id) {
    do {
      for (int64_t k = 0; k < ids_per_line; ++k) ids[first + k] = id;
    } while ((first += ids_per_line) < last);
  }

  id_line offsets_;
  int64_t groups_;
  int64_t item_;
  int64_t group_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
