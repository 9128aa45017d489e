// strew::plan: groups that have been checked and sorted, as offsets and the order in which to take the items.
#pragma once

#include <memory>
#include <optional>

#include "../../core/backend.hpp"
#include "../../core/keys.hpp"
#include "check.hpp"
#include "offsets.hpp"
#include "sort.hpp"

namespace strew {
namespace detail {

/// Independent of compiler flags, so that a plan can pass between any two files.
struct host_plan {
  static constexpr bool on_device = false;

  group_spec description;
  group_kind stored_kind;  // Offsets, starts or size; or sorted ids, where offsets would outnumber them
  int64_t entries;         // Of each line
  std::shared_ptr<int64_t[]> ids;
  std::shared_ptr<int64_t[]> order;  // Null unless the index was unsorted. Skipped items come last.

  const group_spec& spec() const { return description; }
};

}  // namespace detail

/// What make_plan returns under a CPU policy. It never changes, so threads may share it, and copies share its memory.
class plan {
 public:
  static constexpr bool on_device = false;

  // There is no move, so that no plan is ever empty.
  plan(const plan&) = default;
  plan& operator=(const plan&) = default;

  std::int64_t group_count() const { return *inside_->description.count; }

 private:
  friend detail::access;

  explicit plan(std::shared_ptr<const detail::host_plan> inside) : inside_(std::move(inside)) {}

  std::shared_ptr<const detail::host_plan> inside_;
};

namespace detail {

template <>
inline constexpr bool is_plan<plan> = true;

namespace STREW_DETAIL_CPU {

inline std::unique_ptr<int64_t[]> uninitialised_ids(int64_t count) {
  if (count >= size_limit / int64_t{sizeof(int64_t)}) detail::raise(std::bad_alloc());
  return std::unique_ptr<int64_t[]>(new int64_t[static_cast<size_t>(count)]);  // NOLINT(modernize-make-unique)
}

/// Copies each line. If there is a limit, it takes the place of the entries outside [0, limit).
inline void copy_ids(const team& threads, const id_table& table, int64_t* into, std::optional<int64_t> limit) {
  team_for_ids(threads, table).for_line_parts(table.grouped.lines(), table.entries(), [&](int64_t line, interval part) {
    int64_t* to = into + line * table.entries() + part.first;
    const int64_t* from = table.line(line).read(part.first, part.size(), to);
    for (int64_t i = 0; i < part.size(); ++i) to[i] = !limit || in_range(from[i], *limit) ? from[i] : *limit;
  });
}

inline void sort_lines(const context& policy, const grouping& grouped, int64_t* keys, int64_t* order) {
  const int bits = significant_bits(static_cast<uint64_t>(grouped.groups));
  arena measure;
  static_cast<void>(pair_sorter(grouped.items, bits, policy.threads, measure));
  const scratch memory(policy, measure.used());
  arena buffers(memory.data());
  const pair_sorter sorter(grouped.items, bits, policy.threads, buffers);
  for (int64_t line = 0; line < grouped.lines(); ++line)
    sorter.sort(keys + line * grouped.items, order + line * grouped.items);
}

inline plan build_plan(const context& policy, const id_table& source, const settings& asked) {
  const grouping& grouped = source.grouped;
  auto made = std::make_shared<host_plan>(
      host_plan{plan_spec(grouped, asked), grouped.kind, source.entries(), nullptr, nullptr});
  const auto store_offsets = [&](const auto& derive, const id_table& from) {
    auto offsets = uninitialised_ids(offset_count(grouped));
    derive(policy.threads, from, offsets.get());
    made->ids = std::move(offsets);
    made->stored_kind = group_kind::offsets;
    made->entries = grouped.groups + 1;
  };
  if (grouped.kind == group_kind::lengths) {
    store_offsets(offsets_of_lengths, source);
  } else if (grouped.kind != group_kind::size) {
    check_unless_trusted(policy.threads, source, asked);
    const bool is_unsorted = grouped.kind == group_kind::index;
    const bool stores_offsets = is_per_item(grouped.kind) && grouped.groups <= grouped.items;
    id_table sorted = source;
    if (is_unsorted || !stores_offsets) {
      made->ids = uninitialised_ids(grouped.lines() * source.entries());
      copy_ids(policy.threads, source, made->ids.get(), is_unsorted ? std::optional(grouped.groups) : std::nullopt);
    }
    if (is_unsorted) {
      made->order = uninitialised_ids(grouped.lines() * grouped.items);
      made->stored_kind = group_kind::sorted_index;
      sort_lines(policy, grouped, made->ids.get(), made->order.get());
      sorted = packed_table(grouped, group_kind::sorted_index, made->ids.get(), grouped.items);
    }
    if (stores_offsets) store_offsets(offsets_of_sorted, sorted);
  }
  return access::make<plan>(std::move(made));
}

/// A plan as the groups of one call. Throws if its offsets or lengths do not suit that call's number of items.
inline id_table plan_table(const team& threads, const host_plan& stored, const grouping& grouped) {
  if (stored.stored_kind == group_kind::size) return equal_groups_table(grouped);
  id_table table = packed_table(grouped, stored.stored_kind, stored.ids.get(), stored.entries);
  table.order = stored.order.get();
  table.grouped.skip_out_of_range = true;
  for (int64_t line = 0; !is_per_item(grouped.kind) && stored.entries > 0 && line < grouped.lines(); ++line) {
    const id_line offsets = table.line(line);
    const int64_t last = offsets[stored.entries - 1];
    if (grouped.kind == group_kind::lengths && last != grouped.items && grouped.items != unknown_items) {
      const int64_t past = first_where(0, grouped.groups, [&](int64_t g) { return offsets[g + 1] > grouped.items; });
      fault found = check_total(grouped, last);
      if (past < grouped.groups)
        found = {fault_kind::bad_length, past, offsets[past + 1] - offsets[past], grouped.items};
      found.position = grouped.position(line, found.position);
      report(found, argument_name(grouped.kind), false);
    }
    if (last > grouped.items) report_bad_ids(threads, table);
  }
  return table;
}

}  // namespace STREW_DETAIL_CPU
}  // namespace detail
}  // namespace strew
