// Makes plans, and reads them back.
#pragma once

#include <optional>

#include "check.hpp"
#include "faults.hpp"
#include "id_sorter.hpp"
#include "offsets.hpp"
#include "plan.hpp"
#include "sort.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Copies each line. If there is a limit, it takes the place of the entries outside [0, limit).
inline void copy_ids(const team& threads, const id_lines& ids, int64_t* into, std::optional<int64_t> limit) {
  team_for_ids(threads, ids).for_line_parts(ids.grouped.lines(), ids.entries(), [&](int64_t line, interval part) {
    int64_t* to = into + line * ids.entries() + part.first;
    const int64_t* from = ids.line(line).read(part.first, part.size(), to);
    for (int64_t i = 0; i < part.size(); ++i) to[i] = !limit || in_range(from[i], *limit) ? from[i] : *limit;
  });
}

inline void sort_lines(const host_context& context, const grouping& grouped, int64_t* keys, int64_t* order) {
  const int bits = significant_bits(static_cast<uint64_t>(grouped.groups));
  arena measure;
  static_cast<void>(pair_sorter(grouped.items, bits, context.threads, measure));
  const scratch memory(context, measure.used());
  arena buffers(memory.data());
  const pair_sorter sorter(grouped.items, bits, context.threads, buffers);
  for (int64_t line = 0; line < grouped.lines(); ++line)
    sorter.sort(keys + line * grouped.items, order + line * grouped.items);
}

STREW_DETAIL_COMPILED plan build_plan(const host_context& context, const id_lines& source, const settings& asked) {
  const grouping& grouped = source.grouped;
  auto made = std::make_shared<host_plan>(
      host_plan{plan_spec(grouped, asked), grouped.kind, source.entries(), nullptr, nullptr});
  const auto store_offsets = [&](const auto& derive, const id_lines& from) {
    auto offsets = uninitialised<int64_t>(offset_count(grouped));
    derive(context.threads, from, offsets.get());
    made->ids = std::move(offsets);
    made->stored_kind = group_kind::offsets;
    made->entries = grouped.groups + 1;
  };
  if (grouped.kind == group_kind::lengths) {
    store_offsets(offsets_of_lengths, source);
  } else if (grouped.kind != group_kind::size) {
    check_unless_trusted(context.threads, source, asked);
    const bool is_unsorted = grouped.kind == group_kind::index;
    const bool stores_offsets = is_per_item(grouped.kind) && (asked.keeps_offsets || grouped.groups <= grouped.items);
    id_lines sorted = source;
    if (is_unsorted || !stores_offsets) {
      made->ids = uninitialised<int64_t>(grouped.lines() * source.entries());
      copy_ids(context.threads, source, made->ids.get(), is_unsorted ? std::optional(grouped.groups) : std::nullopt);
    }
    if (is_unsorted) {
      made->order = uninitialised<int64_t>(grouped.lines() * grouped.items);
      made->stored_kind = group_kind::sorted_index;
      sort_lines(context, grouped, made->ids.get(), made->order.get());
      sorted = packed_ids(grouped, group_kind::sorted_index, made->ids.get(), grouped.items);
    }
    if (stores_offsets) store_offsets(offsets_of_sorted, sorted);
  }
  return access::make<plan>(std::move(made));
}

STREW_DETAIL_COMPILED plan build_keyed_plan(const host_context& context, const id_lines& source, key_kind kind,
                                            const settings& asked, function_ref<void(int64_t)> reserve,
                                            function_ref<void(int64_t, int64_t)> store) {
  const id_line entries = source.line(0);
  run_finder runs(context, source, kind);
  auto order = uninitialised<int64_t>(source.grouped.items);
  grouping grouped = source.grouped;
  grouped.groups = runs.sort(entries, order.get());

  auto offsets = uninitialised<int64_t>(grouped.groups + 1);
  reserve(grouped.groups);
  runs.for_each([entries, store, starts = offsets.get(), from = order.get()](int64_t i, int64_t run, bool is_first) {
    if (!is_first) return;
    starts[run] = i;
    store(run, entries[from[i]]);
  });
  offsets.get()[grouped.groups] = runs.kept();

  host_plan made{plan_spec(grouped, asked), group_kind::offsets, grouped.groups + 1, std::move(offsets),
                 std::move(order)};
  return access::make<plan>(std::make_shared<host_plan>(std::move(made)));
}

STREW_DETAIL_COMPILED id_lines sort_in_scratch(const host_context& context, const id_lines& index,
                                               const settings& asked, scratch& memory) {
  const grouping& grouped = index.grouped;
  check_unless_trusted(context.threads, index, asked);
  const int64_t count = capped_product(grouped.lines(), grouped.items);
  memory.allocate(capped_product(count, 2 * sizeof(int64_t)));
  auto* const keys = memory.data<int64_t>();
  copy_ids(context.threads, index, keys, grouped.groups);
  sort_lines(context, grouped, keys, keys + count);
  id_lines sorted = packed_ids(grouped, group_kind::sorted_index, keys, grouped.items);
  sorted.order = keys + count;
  sorted.grouped.skip_out_of_range = true;
  return sorted;
}

STREW_DETAIL_COMPILED id_lines plan_ids(const team& threads, const host_plan& stored, const grouping& grouped) {
  if (stored.stored_kind == group_kind::size) return equal_group_offsets(grouped);
  id_lines ids = packed_ids(grouped, stored.stored_kind, stored.ids.get(), stored.entries);
  ids.order = stored.order.get();
  ids.grouped.skip_out_of_range = true;
  for (int64_t line = 0; !is_per_item(grouped.kind) && stored.entries > 0 && line < grouped.lines(); ++line) {
    const id_line offsets = ids.line(line);
    const int64_t last = offsets[stored.entries - 1];
    if (grouped.kind == group_kind::lengths && last != grouped.items && grouped.items != unknown_items) {
      const int64_t past = first_where(0, grouped.groups, [&](int64_t g) { return offsets[g + 1] > grouped.items; });
      fault found = check_total(grouped, last);
      if (past < grouped.groups)
        found = {fault_kind::bad_length, past, offsets[past + 1] - offsets[past], grouped.items};
      found.position = grouped.position(line, found.position);
      report(found, argument_name(grouped.kind), false);
    }
    if (last > grouped.items) report_bad_ids(threads, ids);
  }
  return ids;
}

STREW_DETAIL_COMPILED id_lines plan_offsets(const team& threads, const host_plan& stored, const grouping& grouped,
                                            scratch& memory) {
  const id_lines ids = packed_ids(grouped, stored.stored_kind, stored.ids.get(), stored.entries);
  if (stored.stored_kind == group_kind::offsets) return ids;
  memory.allocate(capped_product(offset_count(grouped), sizeof(int64_t)));
  return offsets_of_sorted(threads, ids, memory.data<int64_t>());
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
