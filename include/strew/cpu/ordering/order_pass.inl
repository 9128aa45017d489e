// Shares out the groups of the step `order`.
#pragma once

#include <atomic>

#include "../ids/as_offsets.hpp"
#include "../ids/check.hpp"
#include "../schedule/batch_cursor.hpp"
#include "../schedule/group_shares.hpp"
#include "order_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The most items in any group.
inline int64_t longest_group(const team& threads, const id_lines& offsets) {
  std::atomic<int64_t> longest{0};
  const grouping& grouped = offsets.grouped;
  team_for_ids(threads, offsets).for_line_parts(grouped.lines(), grouped.groups, [&](int64_t number, interval part) {
    const id_line line = offsets.line(number);
    int64_t start = line[part.first];
    int64_t most = 0;
    for (const id_block ends : id_blocks(line, {part.first + 1, part.last + 1})) {
      for (int64_t i = 0; i < ends.size; start = ends[i++]) most = greatest(most, ends[i] - start);
    }
    for (int64_t seen = longest; seen < most && !longest.compare_exchange_weak(seen, most);) continue;
  });
  return longest;
}

/// Orders one batch after another, on the threads that it is given.
class order_pass {
 public:
  /// Lays out its scratch. The arena may be one that only measures.
  order_pass(const problem& call, const order_kernels& kernels, const order_kernels::facts& facts, int64_t longest,
             const team& threads, arena& memory)
      : kernels_(kernels),
        facts_(facts),
        threads_(threads),
        items_(call.grouped.items),
        groups_(call.grouped.groups),
        width_(call.merged.width),
        longest_alone_(least(longest, greatest(tuning::least_hub_items, items_ / threads.task_count()))),
        has_hubs_(longest > longest_alone_),
        tile_entries_(greatest(longest_alone_, least(capped_product(longest_alone_, width_), tuning::tile_entries))),
        tile_bytes_(round_to_cache_lines(tile_entries_ * facts.entry_bytes)),
        tiles_(memory.take<std::byte>(capped_product(threads.size(), tile_bytes_))) {
    if (has_hubs_) {
      while (hub_.buckets < least(threads.task_count(), tuning::most_hub_buckets)) hub_.buckets *= 2;
      hub_.loaded = memory.take<std::byte>(longest * facts.entry_bytes);
      hub_.arranged = memory.take<std::byte>(longest * facts.entry_bytes);
      hub_.bucket_of = memory.take<uint8_t>(longest);
      hub_.starts = memory.take<int64_t>(hub_.buckets * threads.size() + 1);
    }
    if (facts.may_drop) {
      is_present_ = memory.take<bool>(items_);
      kept_order_ = memory.take<int64_t>(items_);
      kept_offsets_ = memory.take<int64_t>(groups_ + 1);
      kept_source_ = source_of<const int64_t*>(kept_offsets_);
    }
  }

  void run(batch_runs runs) const {
    if (facts_.may_drop && !find_present(runs.batch)) runs = without_dropped(runs);
    const int64_t end = runs.offsets[groups_];
    if (groups_ > 0) order_short_groups(runs);
    if (has_hubs_) {
      for_each_hub(runs.offsets, groups_, longest_alone_,
                   [&](int64_t g) { kernels_.order_hub(runs, g, threads_, hub_); });
    }
    if (!facts_.is_per_item) return;
    write_dropped(runs, {0, runs.first_place}, end - runs.first_place);
    write_dropped(runs, {end, items_}, end);
  }

 private:
  bool find_present(const batch_index& batch) const {
    std::atomic<bool> are_all{true};
    threads_.for_bytes(items_).for_parts(items_, [&](interval part, int /*worker*/) {
      if (!kernels_.find_present(batch, part, is_present_)) are_all = false;
    });
    return are_all;
  }

  /// The same groups, less the items that are not present.
  batch_runs without_dropped(const batch_runs& runs) const {
    int64_t kept = 0;
    int64_t place = 0;
    const auto position = [&] { return runs.order == nullptr ? place : runs.order[place]; };
    for (; place < runs.first_place; ++place) is_present_[position()] = false;
    for (const id_block ends : id_blocks(runs.offsets, {0, groups_ + 1})) {
      for (int64_t i = 0; i < ends.size; ++i) {
        for (; place < ends[i]; ++place) {
          kept_order_[kept] = position();
          kept += is_present_[position()] ? 1 : 0;
        }
        kept_offsets_[ends.first + i] = kept;
      }
    }
    for (; place < items_; ++place) is_present_[position()] = false;
    for (int64_t i = 0; i < items_; ++i) {
      if (!is_present_[i]) kept_order_[kept++] = i;
    }
    return {runs.batch, id_line(kept_source_, 0, 1, groups_ + 1, items_), kept_order_, 0};
  }

  /// Where a group has more than a task's share of the items, tasks also split the columns.
  void order_short_groups(const batch_runs& runs) const {
    const int64_t tasks = threads_.task_count();
    if (tasks == 1) return kernels_.order_groups(runs, {0, groups_}, {0, width_}, longest_alone_, tile(0));
    const int64_t panels = clamp<int64_t>(longest_alone_ * tasks / greatest<int64_t>(items_, 1), 1,
                                          divide_up(width_, tuning::least_panel_columns));
    const int64_t group_cost = greatest<int64_t>(facts_.slots, 1);
    threads_.for_each(tasks * panels, [&](int64_t task, int worker) {
      kernels_.order_groups(runs, share_groups(runs.offsets, groups_, group_cost, tasks, task / panels),
                            share(width_, panels, task % panels), longest_alone_, tile(worker));
    });
  }

  void write_dropped(const batch_runs& runs, interval places, int64_t before) const {
    if (places.size() == 0) return;
    threads_.for_parts(places.size(), [&](interval part, int /*worker*/) {
      kernels_.write_dropped(runs, {places.first + part.first, places.first + part.last}, before + part.first);
    });
  }

  entry_tile tile(int worker) const { return {tiles_ + worker * tile_bytes_, tile_entries_}; }

  const order_kernels& kernels_;
  order_kernels::facts facts_;
  team threads_;
  int64_t items_, groups_, width_;
  int64_t longest_alone_;  // The most items that one thread orders
  bool has_hubs_;
  int64_t tile_entries_;
  int64_t tile_bytes_;
  std::byte* tiles_;
  hub_memory hub_{nullptr, nullptr, nullptr, 2, nullptr};

  bool* is_present_ = nullptr;
  int64_t* kept_order_ = nullptr;
  int64_t* kept_offsets_ = nullptr;
  id_source kept_source_;
};

STREW_DETAIL_COMPILED void run_order(const host_context& context, const problem& call, const id_lines& groups,
                                     const order_kernels& kernels, const order_kernels::facts& facts) {
  check_unless_trusted(context.threads, groups, call.asked);
  const grouping& grouped = call.grouped;
  if (call.merged.is_empty() || (!facts.is_per_item && (grouped.groups == 0 || facts.slots == 0))) return;

  scratch order_memory(context);
  scratch offset_memory(context);
  const id_lines offsets = as_offsets(context, groups, call.asked, order_memory, offset_memory);
  const int64_t longest = longest_group(context.threads, offsets);
  if (longest > int64_t{UINT32_MAX})
    fail<error>({"a group has ", longest, " items, but to be ordered it must stay under 2^32"});

  const int64_t batches = call.merged.batches;
  const int64_t rows = capped_sum(grouped.items, capped_product(grouped.groups, facts.slots));
  const int64_t batch_bytes = capped_product(capped_product(rows, call.merged.width), tuning::ordered_value_bytes);
  const team all = context.threads.for_bytes(capped_product(batches, batch_bytes));
  const batch_teams teams = batch_teams::of(all, batches, batch_bytes);

  arena measure;
  static_cast<void>(order_pass(call, kernels, facts, longest, teams.inner, measure));
  const scratch memory(context, capped_product(teams.outer.size(), measure.used()));
  const addressing id_strides = call.merged.address(offsets.grouped.ids);
  teams.outer.for_parts(batches, [&](interval part, int worker) {
    arena mine(memory.data() + worker * measure.used());
    const order_pass pass(call, kernels, facts, longest, teams.inner, mine);
    batch_cursor at(call.merged, id_strides, part.first);
    for (int64_t left = part.size(); left > 0; --left, at.advance()) {
      const id_line line = offsets.line_at(at.offset());
      pass.run({at.batch(), line, offsets.order_of(line), line[0]});
    }
  });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
