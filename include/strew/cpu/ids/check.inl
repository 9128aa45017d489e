// The checks of ids and offsets.
#pragma once

#include "check.hpp"
#include "faults.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_NOINLINE inline fault_collector& find_faults(const team& threads, const id_lines& ids,
                                                          fault_collector& faults) {
  const grouping& grouped = ids.grouped;
  team_for_ids(threads, ids).for_line_parts(grouped.lines(), ids.entries(), [&](int64_t line, interval part) {
    faults.add(line, first_fault(grouped, ids.line(line), part));
  });
  return faults;
}

STREW_DETAIL_COMPILED void check_ids(const team& threads, const id_lines& ids) {
  const grouping& grouped = ids.grouped;
  if (grouped.kind == group_kind::index && grouped.skip_out_of_range) return;
  // Lines may be short or interleaved, so they are told apart only to name a fault.
  if (grouped.kind == group_kind::index && grouped.ids.rank > 1 && grouped.lines() > 1) {
    const id_lines all = ids.joined();
    fault_collector faults(all);
    if (!find_faults(threads, all, faults).has_any()) return;
  }
  fault_collector faults(ids);
  find_faults(threads, ids, faults).throw_if_any();
}

STREW_DETAIL_COMPILED void check_unless_trusted(const team& threads, const id_lines& ids, const settings& asked) {
  if (!asked.unchecked && !ids.is_trusted) check_ids(threads, ids);
}

STREW_DETAIL_COMPILED id_lines without_padding(const team& threads, const id_lines& ids, const settings& asked) {
  if (!ids.grouped.padding.is_set) return ids;
  if (!asked.unchecked) check_ids(threads, ids);
  id_lines checked = ids.hiding_padding();
  checked.grouped.skip_out_of_range = checked.is_trusted = true;
  return checked;
}

STREW_DETAIL_COMPILED void report_bad_ids(const team& threads, const id_lines& ids) {
  check_ids(threads, ids);
  fail<error>({ids.grouped.name, " changed during the call"});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
