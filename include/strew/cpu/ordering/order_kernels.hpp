// The loops of the step `order` that know its types: they turn items into entries, and pass arranged ones to the rule.
#pragma once

#include <atomic>

#include "../simd/prefetch.hpp"
#include "arrange_hub.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Items, class Rule>
class typed_order_kernels final : public order_kernels {
  using keys = order_keys<typename Items::value_type>;
  using entry = order_entry<typename keys::type>;
  using batch_items = in_batch_t<Items>;

 public:
  typed_order_kernels(const Items& items, const Rule& rule, const problem& call)
      : items_(items), rule_(rule), count_(call.grouped.items), width_(call.merged.width) {}

  facts describe() const { return {sizeof(entry), rule_.slots, Rule::is_per_item, Items::is_indirect}; }

  bool find_present(const batch_index& batch, interval some, bool* is_present) const override {
    const batch_items items = items_[batch];
    bool are_all = true;
    for (int64_t i = some.first; i < some.last; ++i) are_all = both(are_all, is_present[i] = items.has(i));
    return are_all;
  }

  void order_groups(const batch_runs& runs, interval groups, interval columns, int64_t longest,
                    entry_tile tile) const override {
    const batch_items items = items_[runs.batch];
    const Rule rule = rule_;
    ranked_column at{runs.batch, 0, 0, 0, 0, false};
    int64_t start = runs.offsets[groups.first];
    for (const id_block ends : id_blocks(runs.offsets, {groups.first + 1, groups.last + 1})) {
      for (int64_t i = 0; i < ends.size; start = ends[i++]) {
        at.group = ends.first + i - 1;
        at.first = start - runs.first_place;
        at.count = ends[i] - start;
        if (at.count > longest) continue;
        const run members{runs.order, start};
        const int64_t step = at.count * columns.size() <= tile.capacity ? columns.size() : tile.capacity / at.count;
        for (at.column = columns.first; at.column < columns.last;) {
          const interval loaded{at.column, least(at.column + step, columns.last)};
          auto* entries = reinterpret_cast<entry*>(tile.entries);
          const bool sifts =
              Rule::wants_the_first && loaded.size() == 1 && at.count / tuning::sifting_growth > rule.slots;
          const int64_t size = sifts ? sift(items, members, at.count, at.column, entries) : at.count;
          const bool may_have_nan = !sifts && load(items, members, {0, at.count}, loaded, entries);
          for (; at.column < loaded.last; ++at.column, entries += at.count) {
            at.has_nan = may_have_nan && has_nan(entries, at.count);
            cpu::arrange(entries, size, rule.wanted(at));
            write(rule, at, {0, slots(at)}, {items, members, entries, at.column});
          }
        }
      }
    }
  }

  void order_hub(const batch_runs& runs, int64_t group, const team& threads, const hub_memory& memory) const override {
    const batch_items items = items_[runs.batch];
    const run members{runs.order, runs.offsets[group]};
    ranked_column at{runs.batch, 0, group, members.start - runs.first_place, runs.offsets[group + 1] - members.start,
                     false};
    auto* const loaded = reinterpret_cast<entry*>(memory.loaded);
    const auto* const arranged = reinterpret_cast<const entry*>(memory.arranged);
    for (; at.column < width_; ++at.column) {
      std::atomic<bool> found_nan{false};
      threads.for_parts(at.count, [&](interval part, int /*worker*/) {
        if (load(items, members, part, {at.column, at.column + 1}, loaded)) found_nan = true;
      });
      at.has_nan = found_nan;
      const rank_range wanted = rule_.wanted(at);
      const bool wants_few = !Rule::is_per_item && wanted.last - wanted.first < at.count / tuning::least_items_per_rank;
      if (!wants_few || !cpu::select_in_hub<entry>(threads, memory, at.count, wanted))
        cpu::arrange_hub<entry>(threads, memory, at.count, wanted);
      threads.for_parts(slots(at), [&](interval part, int /*worker*/) {
        write(rule_, at, part, {items, members, arranged, at.column});
      });
    }
  }

  void write_dropped([[maybe_unused]] const batch_runs& runs, [[maybe_unused]] interval places,
                     [[maybe_unused]] int64_t before) const override {
    if constexpr (Rule::is_per_item) {
      ranked_column at{runs.batch, 0, 0, before, 0, false};
      for (int64_t slot = 0; slot < places.size(); ++slot) {
        for (at.column = 0; at.column < width_; ++at.column) rule_.write(at, slot, run{runs.order, places.first});
      }
    }
  }

 private:
  /// The items at the places from `start` on.
  struct run {
    const int64_t* order;
    int64_t start;

    STREW_DETAIL_ALWAYS_INLINE int64_t position(int64_t index) const {
      return order == nullptr ? start + index : order[start + index];
    }
  };

  struct ranked_items {
    const batch_items& items;
    run members;
    const entry* entries;
    int64_t column;

    STREW_DETAIL_ALWAYS_INLINE int64_t position(int64_t rank) const { return members.position(entries[rank].index()); }
    STREW_DETAIL_ALWAYS_INLINE typename Items::value_type value(int64_t rank) const {
      return items[position(rank)].template load<one_lane<>>(column);
    }
  };

  /// Writes the entries of some of a group's items, column after column. Returns whether there is a NaN to heed.
  STREW_DETAIL_ALWAYS_INLINE bool load(const batch_items& items, run members, interval some, interval columns,
                                       entry* entries) const {
    typename keys::type largest = 0;
    for (int64_t i = some.first; i < some.last; ++i) {
      const auto row = read_ahead(items, members, i, columns);
      entry* to = entries + i;
      for (int64_t column = columns.first;; to += some.size()) {
        const auto key = keys::template of<Rule::descends>(row.template load<one_lane<>>(column));
        largest = greatest(largest, key);
        *to = entry(key, i);
        if (++column == columns.last) break;
      }
    }
    return Rule::heeds_nan && keys::has_nan && largest == keys::largest;
  }

  /// Like load, for one column, but keeps only entries that may be among the first, and returns their number. The
  /// items come in ever longer stretches, and an entry must beat the last that is wanted of all earlier stretches.
  int64_t sift(const batch_items& items, run members, int64_t count, int64_t column, entry* entries) const {
    const int64_t wanted = rule_.slots;
    entry bound = entry::highest();
    for (int64_t i = 0, size = 0, last = wanted;; size = wanted) {
      for (last = least(last * tuning::sifting_growth, count); i < last; ++i) {
        const auto row = read_ahead(items, members, i, {column, column + 1});
        const entry next(keys::template of<Rule::descends>(row.template load<one_lane<>>(column)), i);
        entries[size] = next;
        size += next < bound ? 1 : 0;
      }
      if (i == count) return size;
      cpu::arrange(entries, size, {wanted - 1, wanted});
      bound = entries[wanted - 1];
    }
  }

  /// A member's row. Where rows lie apart, it prefetches some columns of a later one.
  STREW_DETAIL_ALWAYS_INLINE auto read_ahead(const batch_items& items, run members, int64_t index,
                                             interval columns) const {
    if (Items::is_indirect || members.order != nullptr) {
      items.locate(members.position(least(index + tuning::ordering_lookups, count_ - 1 - members.start)),
                   column_prefetcher<>{columns.first, columns.size(), false});
    }
    return items[members.position(index)];
  }

  static bool has_nan(const entry* entries, int64_t count) {
    while (count > 0 && entries[count - 1].key() != keys::largest) --count;
    return count > 0;
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t slots(const ranked_column& at) const {
    return Rule::is_per_item ? at.count : rule_.slots;
  }

  STREW_DETAIL_ALWAYS_INLINE static void write(const Rule& rule, const ranked_column& at, interval some,
                                               const ranked_items& ranked) {
    for (int64_t slot = some.first; slot < some.last; ++slot) rule.write(at, slot, ranked);
  }

  const Items& items_;
  const Rule& rule_;
  int64_t count_;
  int64_t width_;
};

template <class Items, class Rule>
void order_rows(const host_context& context, const problem& call, const id_lines& groups, const Items& items,
                const Rule& rule) {
  const typed_order_kernels<Items, Rule> kernels(items, rule, call);
  run_order(context, call, groups, kernels, kernels.describe());
}

}  // namespace strew::detail::STREW_DETAIL_CPU
