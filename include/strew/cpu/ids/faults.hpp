// Finds bad ids and offsets, and reports the first.
#pragma once

#include <atomic>

#include "../../core/fault.hpp"
#include "id_lines.hpp"
#include "id_scan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The first bad entry in a part of a line, if any, with its position within that line.
inline fault first_fault(const grouping& grouped, const id_line& ids, interval part) {
  const bool is_sorted = grouped.kind != group_kind::index;
  const int64_t limit = is_per_item(grouped.kind) ? grouped.groups : grouped.items + 1;
  int64_t previous = part.size() > 0 ? ids[greatest<int64_t>(part.first - 1, 0)] : 0;
  for (const id_block block : id_blocks(ids, part)) {
    const int64_t* entries = block.entries;
    if (is_sorted ? entries[0] >= previous && ascend_in_range(entries, block.size, limit)
                  : all_in_range(entries, block.size, limit)) {
      previous = entries[block.size - 1];
      continue;
    }
    for (int64_t i = 0; i < block.size; previous = entries[i++]) {
      if (in_range(entries[i], limit) && (!is_sorted || entries[i] >= previous)) continue;
      const padding_id& padding = grouped.padding;
      if (padding.is_set && entries[i] == padding.value &&
          (!padding.needs_bits || ids.bits(block.first + i) == padding.bits))
        continue;
      fault found =
          check_entry(grouped.kind, grouped.skip_out_of_range, grouped.items, grouped.groups, previous, entries[i]);
      found.position = block.first + i;
      if (found.kind != fault_kind::none) return found;
    }
  }
  return {};
}

/// The fault, if any, of a line of lengths that add up to `total`.
inline fault check_total(const grouping& grouped, int64_t total) {
  if (grouped.items == unknown_items || total == grouped.items) return {};
  return {total < grouped.items ? fault_kind::short_lengths : fault_kind::bad_length,
          greatest<int64_t>(grouped.groups - 1, 0), total, grouped.items};
}

/// Of the faults that threads find, keeps the one that stands first.
class fault_collector {
 public:
  explicit fault_collector(const id_lines& ids) : ids_(ids) {}

  void add(int64_t line, fault found) {
    if (found.kind == fault_kind::none) return;
    if (found.kind != fault_kind::short_lengths) found.value = ids_.line(line).bits(found.position);
    found.position = ids_.grouped.position(line, found.position);
    found.feature = feature_of_entry(ids_.grouped.kind, found.position, ids_.grouped.groups, ids_.grouped.batch);
    while (busy_.exchange(true)) continue;
    if (first_.kind == fault_kind::none || found.position < first_.position) first_ = found;
    busy_ = false;
  }

  bool has_any() const { return first_.kind != fault_kind::none; }

  void throw_if_any() const {
    if (has_any()) report(first_, ids_.grouped.name, ids_.source.is_unsigned);
  }

 private:
  const id_lines& ids_;
  fault first_;
  std::atomic<bool> busy_{false};
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
