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
          const bool may_have_nan = load(items, members, {0, at.count}, loaded, entries);
          for (; at.column < loaded.last; ++at.column, entries += at.count) {
            at.has_nan = may_have_nan && has_nan(entries, at.count);
            cpu::arrange(entries, at.count, rule.wanted(at));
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
    for (; at.column < width_; ++at.column) {
      std::atomic<bool> found_nan{false};
      threads.for_parts(at.count, [&](interval part, int /*worker*/) {
        if (load(items, members, part, {at.column, at.column + 1}, reinterpret_cast<entry*>(memory.loaded)))
          found_nan = true;
      });
      at.has_nan = found_nan;
      cpu::arrange_hub<entry>(threads, memory, at.count, rule_.wanted(at));
      threads.for_parts(slots(at), [&](interval part, int /*worker*/) {
        write(rule_, at, part, {items, members, reinterpret_cast<const entry*>(memory.arranged), at.column});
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
    const bool jumps = Items::is_indirect || members.order != nullptr;
    const int64_t last = count_ - 1 - members.start;
    typename keys::type largest = 0;
    for (int64_t i = some.first; i < some.last; ++i) {
      if (jumps) {
        items.locate(members.position(least(i + tuning::least_lookups, last)),
                     column_prefetcher<>{columns.first, columns.size(), false});
      }
      const auto row = items[members.position(i)];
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
