// Reduces one batch of unsorted groups.
//
// The items are partitioned by bucket, unless there is only one. A task folds a bucket's items into a table, in order,
// and writes the results. Each chunk of a bucket has a table of its own, and these are merged in order when all tasks
// are done. Within a table, long groups are cut into pieces. Where a group's state is its result, there is only one
// task and no group is long, out itself is the table.
#pragma once

#include <atomic>
#include <cstring>

#include "../../ids/short_groups.hpp"
#include "../batches.hpp"
#include "../result_stream.hpp"
#include "bucket_scheme.hpp"
#include "partition.hpp"
#include "table_carries.hpp"
#include "table_format.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class unsorted_pass {
 public:
  struct chunk {
    int64_t bucket;
    interval ranks;
    int64_t siblings;               // The number of the bucket's chunks, in the first of them; else 0
    std::optional<int64_t> origin;  // The position at which it starts, where that is the same in all buckets
  };

  struct job : reduction_job {
    /// &fold_in_pieces, if states may round. It is a pointer so that other files need not compile it.
    bool (unsorted_pass::*cutting_fold)(const batch_index&, const chunk&, const state_table&, int) const = nullptr;
  };

  STREW_DETAIL_SET_UP unsorted_pass(const job& work, const team& threads, arena& memory)
      : work_(work),
        kernels_(work.kernels),
        threads_(threads),
        scheme_(work, threads.size()),
        items_(work, scheme_.bits, scheme_.buckets, threads, memory),
        format_(work, scheme_.bucket_groups) {
    if (scheme_.uses_out_as_table) return;
    const int64_t chunks = scheme_.most_chunks();
    own_tables_ = scheme_.cuts_all() ? 0 : least<int64_t>(threads.size(), scheme_.buckets);
    chunks_ = memory.take<chunk>(chunks);
    is_clear_ = memory.take<bool>(own_tables_);
    tables_ = memory.take<std::byte>(capped_product(own_tables_ + chunks, format_.bytes()));
    staging_ = memory.take<std::byte>(capped_product(threads.size(), work.staging_bytes()));
    if (!work.cuts_long_groups() || scheme_.most_task_items() <= tuning::longest_chain) return;
    arena measure;
    static_cast<void>(make_carries(measure));
    carry_bytes_ = measure.used();
    carries_ = memory.take<std::byte>(capped_product(least<int64_t>(threads.size(), tasks(chunks)), carry_bytes_));
  }

  bool checks_first() const { return !scheme_.uses_out_as_table; }

  bool scales_poorly() const { return scheme_.buckets == 1; }

  STREW_DETAIL_NOINLINE bool run(const batch_index& batch, const id_line& ids) {
    const bool may_skip = work_.ids.grouped.skip_out_of_range;
    if (!items_.build(ids) && !may_skip) return false;
    if (scheme_.uses_out_as_table) return fold_into_out(batch) || may_skip;
    const int64_t chunks = list_chunks();
    for (int64_t k = 0; k < own_tables_; ++k) is_clear_[k] = false;

    std::atomic<bool> valid{true};
    threads_.for_each(tasks(chunks), [&](int64_t task, int worker) {
      const bool is_chunk = task < chunks;
      const int64_t bucket = is_chunk ? chunks_[task].bucket : task - chunks;
      if (!is_chunk && scheme_.chunks_for(items_.size(bucket)) > 1) return;
      const int64_t own = own_tables_ == scheme_.buckets ? bucket : worker;
      const state_table states = table(is_chunk ? own_tables_ + task : own);
      if (is_chunk || !std::exchange(is_clear_[own], true)) format_.clear(states);

      const interval groups = groups_of(bucket);
      const bool complete = fold(batch, is_chunk ? chunks_[task] : whole(bucket), states, worker);
      if (!complete && !may_skip && work_.blocks == nullptr) {
        valid = false;
      } else if (!is_chunk && is_sparse(bucket)) {
        finish_touched(batch, bucket, states, worker);
      } else if (!is_chunk) {
        finish(batch, bucket, {0, groups.size()}, {own, own + 1}, worker);
      }
    });
    if (valid && chunks > 0) merge_chunks(batch, chunks);
    return valid;
  }

  bool fold_in_pieces(const batch_index& batch, const chunk& part, const state_table& states, int worker) const {
    const int64_t slots = groups_of(part.bucket).size();
    arena memory(carries_ + worker * carry_bytes_);
    table_carries carries = make_carries(memory);
    carries.open(states, slots, part.origin);
    bool complete = true;
    items_.list(part.bucket, part.ranks, slots, [&](const item_list& list) { complete &= carries.fold(batch, list); });
    carries.close();
    return complete;
  }

 private:
  int64_t tasks(int64_t chunks) const { return chunks + (own_tables_ > 0 ? scheme_.buckets : 0); }

  interval groups_of(int64_t bucket) const {
    return {bucket * scheme_.bucket_groups, least((bucket + 1) * scheme_.bucket_groups, work_.groups())};
  }

  interval all_ranks(int64_t bucket) const { return {0, items_.size(bucket)}; }

  chunk whole(int64_t bucket) const { return {bucket, all_ranks(bucket), 1, std::nullopt}; }

  table_carries make_carries(arena& memory) const {
    return {kernels_, scheme_.bucket_groups, scheme_.sets(), scheme_.most_task_items(), memory};
  }

  state_table table(int64_t number) const { return format_.at(tables_ + number * format_.bytes()); }

  bool fold(const batch_index& batch, const chunk& part, const state_table& states, int worker) const {
    if (carries_ != nullptr && (part.origin || part.ranks.size() > tuning::longest_chain))
      return (this->*work_.cutting_fold)(batch, part, states, worker);
    bool complete = true;
    items_.list(part.bucket, part.ranks, groups_of(part.bucket).size(),
                [&](const item_list& list) { complete &= kernels_.fold_items(batch, list, states); });
    return complete;
  }

  bool fold_into_out(const batch_index& batch) const {
    if (kernels_.rules.overwrites()) {
      // A small table is best left in this thread's cache.
      threads_.limited_to(work_.groups() * kernels_.out_bytes / tuning::near_table_bytes)
          .for_parts(work_.groups(), [&](interval groups, int /*worker*/) {
            kernels_.finish_empty({batch}, groups.first, groups.last);
          });
    }
    const state_table states = work_.out_as_table(batch);
    if (kernels_.clears_touched_groups()) {
      items_.list(0, all_ranks(0), work_.groups(),
                  [&](const item_list& list) { kernels_.clear(states, list.slots, list.size, list.table_size); });
    }
    return fold(batch, whole(0), states, 0);
  }

  int64_t list_chunks() {
    int64_t size = 0;
    for (int64_t bucket = 0; bucket < scheme_.buckets; ++bucket) {
      const int64_t chunks = scheme_.chunks_for(items_.size(bucket));
      for (int64_t k = 0; chunks > 1 && k < chunks; ++k) {
        interval ranks = share(scheme_.cuts_all() ? work_.items() : items_.size(bucket), chunks, k);
        const auto origin = scheme_.cuts_all() ? std::optional(ranks.first) : std::nullopt;
        if (origin) ranks = {k == 0 ? 0 : chunks_[size - 1].ranks.last, items_.rank_at(bucket, ranks.last)};
        chunks_[size++] = {bucket, ranks, k == 0 ? chunks : 0, origin};
      }
    }
    return size;
  }

  /// Merges and finishes the tables of all chunks. Each task is a slice of one bucket's groups, and a bucket has as
  /// many slices as chunks.
  void merge_chunks(const batch_index& batch, int64_t chunks) const {
    threads_.for_bytes(chunks * format_.bytes()).for_each(chunks, [&](int64_t task, int worker) {
      int64_t first = task;
      while (chunks_[first].siblings == 0) --first;
      const chunk& head = chunks_[first];
      finish(batch, head.bucket, share(groups_of(head.bucket).size(), head.siblings, task - first),
             {own_tables_ + first, own_tables_ + first + head.siblings}, worker);
    });
  }

  /// Whether it is quicker to treat all groups as empty first, and then to find the others from the items.
  bool is_sparse(int64_t bucket) const {
    const bool fill_is_cheap = kernels_.rules.keep_empty ||
                               (kernels_.rules.overwrites() && work_.out_row_bytes() <= tuning::narrow_output_bytes);
    const int64_t spare = fill_is_cheap ? 2 : tuning::groups_per_item_to_fill_first;
    return format_.is_counted() && (fill_is_cheap || kernels_.rules.overwrites()) &&
           items_.size(bucket) < groups_of(bucket).size() / spare;
  }

  /// Finishes a sparse bucket, and leaves its table clear.
  void finish_touched(const batch_index& batch, int64_t bucket, const state_table& states, int worker) const {
    const interval groups = groups_of(bucket);
    const bool is_narrow = work_.out_row_bytes() <= tuning::narrow_output_bytes;  // Then most lines are written again.
    result_stream(work_, batch, is_narrow ? nullptr : staging_ + worker * work_.staging_bytes(), groups).close();
    items_.list(bucket, all_ranks(bucket), groups.size(), [&](const item_list& list) {
      int64_t used[tuning::block];
      int64_t counts[tuning::block];
      for (int64_t k = 0; k < list.size;) {
        int64_t listed = 0;
        for (const int64_t last = least(k + tuning::block, list.size); k < last; ++k) {
          if (!in_range(list.slots[k], groups.size())) continue;
          used[listed] = list.slots[k];
          counts[listed] = std::exchange(states.count(list.slots[k]), 0U);  // So that a group is listed once
          listed += counts[listed] > 0 ? 1 : 0;
        }
        kernels_.finish({batch, nullptr, groups.first}, {used, used, counts, listed}, states);
        kernels_.clear(states, used, listed, groups.size());
      }
    });
  }

  /// Merges some slots of some tables into the first, and writes the results. A lone table is left clear for reuse.
  void finish(const batch_index& batch, int64_t bucket, interval slots, interval tables, int worker) const {
    const int64_t first_group = groups_of(bucket).first;
    result_stream results(work_, batch, staging_ + worker * work_.staging_bytes(),
                          {first_group + slots.first, first_group + slots.last});
    const bool is_reused = tables.size() == 1 && scheme_.buckets > 1;
    const int64_t step = tables.size() == 1
                             ? tuning::block
                             : clamp<int64_t>(tuning::run_table_bytes / format_.pitch(), 1, tuning::block);
    const bool skips_empty_slots = items_.size(bucket) < groups_of(bucket).size() && format_.pitch() > cache_line / 2;
    const bool is_copied =
        kernels_.states_are_results && kernels_.dense_outputs > 0 && !format_.is_counted() && !is_reused;
    int64_t counts[tuning::block];
    for (int64_t k = 0; k < least(step, slots.size()); ++k) counts[k] = 1;
    for (int64_t first = slots.first; first < slots.last; first += step) {
      const int64_t size = least(step, slots.last - first);
      const state_table total = table(tables.first).from(first);
      for (int64_t k = 0; format_.is_counted() && k < size; ++k) counts[k] = total.count(k);
      for (int64_t t = tables.first + 1; t < tables.last; ++t) {
        const state_table later = table(t).from(first);
        kernels_.merge(total, later, size);
        for (int64_t k = 0; format_.is_counted() && k < size; ++k) counts[k] += later.count(k);
      }
      if (is_copied) {
        std::memcpy(work_.out_as_table(batch).from(first_group + first).states, total.states,
                    static_cast<size_t>(size * format_.pitch()));
        continue;
      }
      const result_list written =
          results.finish(total, counts, consecutive_slots(), first_group + first, size, skips_empty_slots);
      if (is_reused) kernels_.clear(total, written.slots, written.size, size);
    }
    if (!is_copied) results.close();
  }

  const job& work_;
  const reduction_kernels& kernels_;
  team threads_;
  bucket_scheme scheme_;
  partition items_;
  table_format format_;
  int64_t own_tables_ = 0;  // The workers' come first, then one for each chunk.
  chunk* chunks_ = nullptr;
  bool* is_clear_ = nullptr;
  std::byte* tables_ = nullptr;
  std::byte* staging_ = nullptr;
  std::byte* carries_ = nullptr;  // For each worker, if long groups are cut
  int64_t carry_bytes_ = 0;
};

/// Runs the pass, with a block_partition if the ids are local and out is not the table.
inline void run_unsorted_pass(const host_context& context, const problem& call, unsorted_pass::job work) {
  block_partition blocks(context);
  if (!call.merged.is_empty() && work.groups() > tuning::least_local_bucket_groups &&
      !bucket_scheme(work, 1).uses_out_as_table &&
      blocks.build(work.ids, capped_product(call.merged.full_width, work.kernels.state_bytes)))
    work.blocks = &blocks;
  run_batches<unsorted_pass>(context, call, work);
}

/// Finds out whether all groups are short, if that is all that keeps out from being the state table.
inline id_lines with_group_sizes(const host_context& context, const problem& call, const id_lines& ids,
                                 const reduction_kernels& kernels) {
  const reduction_job work{call.merged, ids, kernels};
  if (kernels.states_are_results && work.cuts_long_groups() && !call.merged.is_empty() && work.groups() > 0 &&
      bucket_scheme(work, 1).may_use_out_as_table)
    return with_sizes_counted(context, ids);
  return ids;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
