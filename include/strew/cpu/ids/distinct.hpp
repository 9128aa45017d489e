// Finds the distinct ids of each line, in time and memory that do not depend on how large they are.
#pragma once

#include "../../core/keys.hpp"
#include "check.hpp"
#include "id_set.hpp"
#include "plan.hpp"
#include "sort.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Sorts one line after another. Equal keys then form a run, and the entries that have no group come last.
class run_finder {
 public:
  run_finder(const context& policy, const id_table& table, key_kind kind)
      : size_(table.grouped.items),
        threads_(policy.threads.for_bytes(capped_product(size_, 2 * sizeof(int64_t)))),
        parts_(threads_.size()),
        memory_(policy),
        code_(choose_code(table, {kind, table.grouped})),
        codes_(memory_.take<int64_t>(size_)),
        totals_(memory_.take<int64_t>(parts_ + 1)),
        sorter_(make_sorter()) {}

  /// Writes the entries' positions in sorted order, and returns the number of runs.
  int64_t sort(const id_line& ids, int64_t* order) {
    kept_ = add_up(size_, [&](interval part) { return encode(ids, part); });
    sorter_.sort(codes_, order);
    return add_up(kept_, [&](interval part) {
      int64_t runs = 0;
      for (int64_t i = part.first; i < part.last; ++i) runs += starts_run(i) ? 1 : 0;
      return runs;
    });
  }

  /// The number of entries in runs.
  int64_t kept() const { return kept_; }

  /// Calls f(place in the order, the number of its run, whether it starts that run) for each of them.
  template <class F>
  void for_each(const F& f) const {
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) {
      const interval part = share(kept_, parts_, k);
      for (int64_t i = part.first, run = totals_[k] - 1; i < part.last; ++i) {
        const bool starts = starts_run(i);
        f(i, run += starts ? 1 : 0, starts);
      }
    });
  }

 private:
  bool starts_run(int64_t i) const { return i == 0 || codes_[i] != codes_[i - 1]; }

  key_code choose_code(const id_table& table, const key_rule rule) {
    key_summary* seen = memory_.take<key_summary>(parts_);
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) {
      key_summary mine;
      for (int64_t line = 0; line < table.grouped.lines(); ++line) {
        for_blocks(table.line(line), share(size_, parts_, k), [&](const int64_t* entries, interval block) {
          for (int64_t i = 0; i < block.size(); ++i) {
            if (rule.admits(entries[i])) mine = mine.with(rule.ordinal(entries[i]));
          }
        });
      }
      seen[k] = mine;
    });
    for (int64_t k = 1; k < parts_; ++k) seen[0] = seen[0].with(seen[k]);
    return {rule, seen[0]};
  }

  pair_sorter make_sorter() {
    arena measure;
    static_cast<void>(pair_sorter(size_, code_.bits(), threads_, measure));
    arena buffers(memory_.take<std::byte>(measure.used()));
    return {size_, code_.bits(), threads_, buffers};
  }

  /// Returns how many entries have a group.
  int64_t encode(const id_line& ids, interval part) const {
    const key_code code = code_;
    int64_t kept = 0;
    for_blocks(ids, part, [&](const int64_t* entries, interval block) {
      for (int64_t i = 0; i < block.size(); ++i) {
        kept += code.rule().admits(entries[i]) ? 1 : 0;
        codes_[block.first + i] = static_cast<int64_t>(code(entries[i]));
      }
    });
    return kept;
  }

  /// Leaves the total of the parts before part k in totals_[k].
  int64_t add_up(int64_t size, function_ref<int64_t(interval)> count) {
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) { totals_[k + 1] = count(share(size, parts_, k)); });
    totals_[0] = 0;
    for (int64_t k = 0; k < parts_; ++k) totals_[k + 1] += totals_[k];
    return totals_[parts_];
  }

  int64_t size_;
  team threads_;
  int64_t parts_;
  scratch_pile memory_;
  key_code code_;
  int64_t* codes_;
  int64_t* totals_;
  pair_sorter sorter_;
  int64_t kept_ = 0;
};

/// Ranks as id_set does.
class id_sorter {
 public:
  id_sorter(const context& policy, const id_table& table)
      : items_(table.grouped.items),
        order_(policy, capped_product(items_, sizeof(int64_t))),
        runs_(policy, table, key_kind::id) {}

  int64_t rank(const id_line& entries, int64_t* ranks, int64_t* ids, int64_t beyond) {
    auto* const order = order_.data<int64_t>();
    const int64_t count = runs_.sort(entries, order);
    runs_.for_each([=](int64_t i, int64_t run, bool starts) {
      ranks[order[i]] = run;
      if (starts) ids[run] = entries[order[i]];
    });
    for (int64_t i = runs_.kept(); i < items_; ++i) ranks[order[i]] = entries[order[i]] < 0 ? -1 : beyond;
    return count;
  }

 private:
  int64_t items_;
  scratch order_;
  run_finder runs_;
};

/// Groups by rank take the kernels that their ids would have taken.
template <group_kind Kind>
using rank_groups = id_groups<Kind, array<const int64_t*>>;

/// Checks the ids. The result lives in `lasting`, and its `groups` are the ranks.
STREW_DETAIL_NOINLINE inline distinct_groups<const int64_t*> rank_ids(const context& policy, const id_table& table,
                                                                      const settings& asked, scratch_pile& lasting) {
  const grouping& grouped = table.grouped;
  check_unless_trusted(policy.threads, table, asked);
  const int64_t room = room_for_distinct(grouped);
  auto* const all_ranks = lasting.take<int64_t>(grouped.lines() * grouped.items);
  auto* const all_ids = lasting.take<int64_t>(grouped.lines() * room);
  auto* const counts = lasting.take<int64_t>(grouped.lines());
  int64_t most = 0;
  const auto rank_lines = [&](auto&& ranker) {
    for (int64_t line = 0; line < grouped.lines(); ++line) {
      // Sorted ids must give sorted ranks, also where they are out of range.
      counts[line] = ranker.rank(table.line(line), all_ranks + line * grouped.items, all_ids + line * room, room);
      most = greatest(most, counts[line]);
    }
  };
  id_set::suits(grouped) ? rank_lines(id_set(policy, table)) : rank_lines(id_sorter(policy, table));
  return {ranked(grouped, most), all_ranks, room, all_ids, counts};
}

template <group_kind Kind>
distinct_groups<rank_groups<Kind>> as_groups(const distinct_groups<const int64_t*>& found) {
  return {found.grouped,
          {{found.groups, found.grouped.ids}, found.grouped.groups, std::nullopt},
          found.room,
          found.ids,
          found.counts};
}

/// The same items in the same order, with ranks in `lasting` for their ids. A plan of offsets has no spare groups to
/// speak of, and stays as it is. The distinct ids are not listed.
STREW_DETAIL_NOINLINE inline distinct_groups<host_plan> rank_plan(const host_plan& stored, const grouping& grouped,
                                                                  scratch_pile& lasting) {
  distinct_groups<host_plan> found{grouped, stored, 0, nullptr, nullptr};
  if (stored.stored_kind != group_kind::sorted_index) return found;
  auto* const all_ranks = lasting.take<int64_t>(grouped.lines() * grouped.items);
  found.grouped.groups = 0;
  found.groups.ids = {stored.ids, all_ranks};
  for (int64_t line = 0; line < grouped.lines(); ++line) {
    const int64_t* const ids = stored.ids.get() + line * grouped.items;
    int64_t* const ranks = all_ranks + line * grouped.items;
    int64_t count = 0;
    for (int64_t i = 0; i < grouped.items; ++i) {
      const bool has_group = in_range(ids[i], grouped.groups);
      count += has_group && (i == 0 || ids[i] != ids[i - 1]) ? 1 : 0;
      ranks[i] = has_group ? count - 1 : ids[i] < 0 ? -1 : grouped.items;
    }
    found.grouped.groups = greatest(found.grouped.groups, count);
  }
  return found;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
