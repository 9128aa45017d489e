// A pass over the ids alone. It guards calls that must not fail halfway, and names the fault that a kernel met.
#pragma once

#include <atomic>

#include "../../core/fault.hpp"
#include "../runtime/team.hpp"
#include "id_lines.hpp"
#include "id_scan.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The fault's position is that within the line.
inline fault first_fault(const grouping& grouped, const id_line& ids, interval part) {
  const bool is_sorted = grouped.kind != group_kind::index;
  const int64_t limit = is_per_item(grouped.kind) ? grouped.groups : grouped.items + 1;
  int64_t buffer[tuning::block + 1];
  for (int64_t first = part.first; first < part.last; first += tuning::block) {
    const int64_t count = least(tuning::block, part.last - first);
    const int64_t lead = is_sorted && first > 0 ? 1 : 0;
    const int64_t* entries = ids.read(first - lead, count + lead, buffer) + lead;
    if (is_sorted ? ascend_in_range(entries - lead, count + lead, limit) : all_in_range(entries, count, limit))
      continue;
    int64_t previous = entries[-lead];
    for (int64_t i = 0; i < count; previous = entries[i++]) {
      if (in_range(entries[i], limit) && (!is_sorted || entries[i] >= previous)) continue;
      if (entries[i] == grouped.padding && (!grouped.padding_bits || ids.bits(first + i) == grouped.padding_bits))
        continue;
      fault found =
          check_entry(grouped.kind, grouped.skip_out_of_range, grouped.items, grouped.groups, previous, entries[i]);
      found.position = first + i;
      if (found.kind != fault_kind::none) return found;
    }
  }
  return {};
}

/// Of the faults that threads find, keeps the one that stands first.
class fault_collector {
 public:
  explicit fault_collector(const id_table& table) : table_(table) {}

  void add(int64_t line, fault found) {
    if (found.kind == fault_kind::none) return;
    if (found.kind != fault_kind::short_lengths) found.value = table_.line(line).bits(found.position);
    found.position = table_.grouped.position(line, found.position);
    while (busy_.exchange(true)) continue;
    if (first_.kind == fault_kind::none || found.position < first_.position) first_ = found;
    busy_ = false;
  }

  void throw_if_any() const {
    if (first_.kind != fault_kind::none) report(first_, table_.grouped.name, table_.source.is_unsigned);
  }

 private:
  const id_table& table_;
  fault first_;
  std::atomic<bool> busy_{false};
};

inline team team_for_ids(const team& threads, const id_table& table) {
  return threads.for_bytes(capped_product(table.grouped.lines() * table.entries(), sizeof(int64_t)));
}

/// Throws for the first bad entry of an index, offsets or starts.
STREW_DETAIL_NOINLINE inline void check_ids(const team& threads, const id_table& table) {
  const grouping& grouped = table.grouped;
  if (grouped.kind == group_kind::index && grouped.skip_out_of_range) return;
  fault_collector faults(table);
  team_for_ids(threads, table).for_line_parts(grouped.lines(), table.entries(), [&](int64_t line, interval part) {
    faults.add(line, first_fault(grouped, table.line(line), part));
  });
  faults.throw_if_any();
}

inline void check_unless_trusted(const team& threads, const id_table& table, const settings& asked) {
  if (!asked.unchecked && !table.is_trusted) check_ids(threads, table);
}

/// Kernels cannot tell padding from a bad id, so a padded index is checked first, and then skips both.
inline id_table without_padding(const team& threads, const id_table& table, const settings& asked) {
  if (!table.grouped.padding) return table;
  if (!asked.unchecked) check_ids(threads, table);
  id_table checked = table.hiding_padding();
  checked.grouped.skip_out_of_range = checked.is_trusted = true;
  return checked;
}

/// For when a kernel has met a bad entry.
[[noreturn]] inline void report_bad_ids(const team& threads, const id_table& table) {
  check_ids(threads, table);
  fail<error>({table.grouped.name, " changed during the call"});
}

}  // namespace strew::detail::STREW_DETAIL_CPU
