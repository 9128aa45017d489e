// Reduces one batch of unsorted groups.
//
// Consecutive groups form buckets whose states fit in a cache, and the items are partitioned by bucket, unless there is
// only one. A task folds a bucket's items into a table, in order, and writes the results. A bucket with many items is
// cut into chunks, each with a table of its own, and these are merged in order when all tasks are done. Buckets and
// chunks follow from the shapes and the ids, so neither the bits nor the total work depend on the threads.
#pragma once

#include <atomic>

#include "partition.hpp"
#include "result_stream.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

struct bucket_scheme {
  int bits = 0;
  int64_t groups;  // In a full bucket
  int64_t buckets;
  int64_t chunk_items;  // At least, in a bucket that is cut

  explicit bucket_scheme(const job& work) : groups(work.groups()), buckets(1) {
    const int64_t row_bytes = capped_product(work.merged.full_width, work.kernels.state_bytes);
    const int64_t item_bytes =
        capped_sum(capped_product(work.merged.full_width, work.kernels.item_bytes), tuning::item_overhead_bytes);
    const auto table_bytes = [&] { return capped_product(groups, row_bytes); };
    const auto smallest_chunk = [&] {
      return greatest(
          greatest(capped_product(groups, tuning::chunk_items_per_group), table_bytes() / tuning::table_bytes_per_item),
          divide_up(tuning::grain_bytes, item_bytes));
    };
    // One table serves if it is small, or if it is not large and there are enough items to share out in chunks.
    const bool can_share = work.items() / 2 >= smallest_chunk();
    const bool is_small_call = capped_product(work.items(), item_bytes) < 2 * tuning::grain_bytes;
    const bool is_narrow = item_bytes < cache_line + tuning::item_overhead_bytes;
    const int64_t whole_table = is_narrow ? tuning::whole_table_bytes_for_narrow_rows : tuning::whole_table_bytes;
    if (table_bytes() > (can_share ? whole_table : is_small_call ? tuning::grain_bytes : 0)) {
      const int64_t most = least(tuning::bucket_bytes / row_bytes, work.groups() / tuning::min_buckets);
      while (bits < partition::entry_bits && int64_t{2} << bits <= most) ++bits;
      groups = least(int64_t{1} << bits, groups);
      buckets = divide_up(work.groups(), groups);
    }
    constexpr int64_t countable = 1 << 30;  // A chunk has under twice its least size, and counts in 32 bits.
    const int64_t tasks =
        buckets > 1 ? least(buckets, tuning::max_chunks) : tuning::max_chunks;  // Average buckets stay whole.
    chunk_items = least(greatest(smallest_chunk(), work.items() / tasks), countable);
  }

  /// A power of two, which most numbers of threads share evenly.
  int64_t chunks_for(int64_t items) const {
    int64_t chunks = 1;
    while (chunks * 2 <= items / chunk_items) chunks *= 2;
    return chunks;
  }
};

class unsorted_pass {
 public:
  unsorted_pass(const job& work, const team& threads, arena& memory)
      : work_(work),
        kernels_(work.kernels),
        threads_(threads),
        scheme_(work),
        items_(work.ids.how, scheme_.bits, scheme_.buckets, threads, memory),
        // Counts also let a sparse table be finished without reading it all.
        is_counted_(kernels_.needs_count || !kernels_.rules.overwrites() || work.items() < work.groups()),
        // A narrow row shares its cache line with its count.
        inline_counts_(is_counted_ && kernels_.row_bytes <= 8),
        pitch_(inline_counts_ ? 2 * greatest<int64_t>(kernels_.row_bytes, sizeof(uint32_t)) : kernels_.row_bytes),
        states_bytes_(whole_lines(capped_product(scheme_.groups, pitch_))),
        table_bytes_(capped_sum(states_bytes_, is_counted_ && !inline_counts_ ? whole_lines(scheme_.groups * 4) : 0)) {
    const int64_t most_chunks =
        scheme_.buckets == 1 ? scheme_.chunks_for(work.items()) : work.items() / scheme_.chunk_items;
    const int64_t chunks = most_chunks > 1 ? most_chunks : 0;
    own_tables_ = scheme_.buckets > 1 ? threads.size() : chunks == 0 ? 1 : 0;
    chunks_ = memory.take<chunk>(chunks);
    is_clear_ = memory.take<bool>(own_tables_);
    tables_ = memory.take<std::byte>(capped_product(own_tables_ + chunks, table_bytes_));
    staging_ = memory.take<std::byte>(capped_product(threads.size(), work.staging_bytes()));
  }

  static constexpr bool checks_first = true;

  /// Returns false for bad ids, before it has written anything.
  bool run(const batch_index& batch, const id_line& ids) {
    const bool may_skip = work_.ids.how.skip_out_of_range;
    if (!items_.build(ids) && !may_skip) return false;
    const int64_t chunks = list_chunks();
    for (int64_t k = 0; k < own_tables_; ++k) is_clear_[k] = false;

    std::atomic<bool> valid{true};
    threads_.for_each(chunks + (own_tables_ > 0 ? scheme_.buckets : 0), [&](int64_t task, int worker) {
      const bool is_chunk = task < chunks;
      const int64_t bucket = is_chunk ? chunks_[task].bucket : task - chunks;
      if (!is_chunk && scheme_.chunks_for(items_.size(bucket)) > 1) return;
      const int64_t own = own_tables_ > 1 ? worker : 0;
      const state_table states = table(is_chunk ? own_tables_ + task : own);
      if (is_chunk || !std::exchange(is_clear_[own], true)) kernels_.clear(kernels_.call, states, scheme_.groups);

      const interval groups = groups_of(bucket);
      bool complete = true;
      items_.list(bucket, is_chunk ? chunks_[task].ranks : interval{0, items_.size(bucket)}, groups.size(),
                  [&](const item_list& list) { complete &= kernels_.fold_items(kernels_.call, batch, list, states); });
      if (!complete && !may_skip) {
        valid = false;
      } else if (!is_chunk && is_sparse(bucket)) {
        finish_touched(batch, bucket, states);
      } else if (!is_chunk) {
        finish(batch, bucket, {0, groups.size()}, {own, own + 1}, worker);
      }
    });
    if (valid && chunks > 0) merge_chunks(batch, chunks);
    return valid;
  }

 private:
  struct chunk {
    int64_t bucket;
    interval ranks;
    int64_t siblings;  // The number of the bucket's chunks, in the first of them; else 0
  };

  interval groups_of(int64_t bucket) const {
    return {bucket * scheme_.groups, least((bucket + 1) * scheme_.groups, work_.groups())};
  }

  state_table table(int64_t number) const {
    std::byte* states = tables_ + number * table_bytes_;
    if (inline_counts_) return {states, pitch_, states + pitch_ / 2, pitch_};
    return {states, pitch_, is_counted_ ? states + states_bytes_ : nullptr, sizeof(uint32_t)};
  }

  int64_t list_chunks() {
    int64_t size = 0;
    for (int64_t bucket = 0; bucket < scheme_.buckets; ++bucket) {
      const int64_t chunks = scheme_.chunks_for(items_.size(bucket));
      for (int64_t k = 0; chunks > 1 && k < chunks; ++k) {
        chunks_[size++] = {bucket, share(items_.size(bucket), chunks, k), k == 0 ? chunks : 0};
      }
    }
    return size;
  }

  /// Each task is a slice of one bucket's groups, and a bucket has as many slices as chunks.
  void merge_chunks(const batch_index& batch, int64_t chunks) const {
    threads_.for_bytes(chunks * table_bytes_).for_each(chunks, [&](int64_t task, int worker) {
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
    return is_counted_ && fill_is_cheap && items_.size(bucket) < groups_of(bucket).size() / 2;
  }

  void finish_touched(const batch_index& batch, int64_t bucket, const state_table& states) const {
    const interval groups = groups_of(bucket);
    kernels_.finish_empty(kernels_.call, {batch, nullptr}, groups.first, groups.last);
    items_.list(bucket, {0, items_.size(bucket)}, groups.size(), [&](const item_list& list) {
      int64_t used[tuning::block];
      int64_t counts[tuning::block];
      int64_t listed = 0;
      for (int64_t k = 0; k < list.size; ++k) {
        if (!in_range(list.slots[k], groups.size())) continue;
        used[listed] = list.slots[k];
        counts[listed] = std::exchange(states.count(list.slots[k]), 0U);  // So that a group is listed once
        listed += counts[listed] > 0 ? 1 : 0;
      }
      kernels_.finish(kernels_.call, {batch, nullptr}, {used, used, counts, groups.first, listed, true}, states);
    });
  }

  /// Merges some slots of some tables into the first, and writes the results. A lone table is left clear for reuse.
  void finish(const batch_index& batch, int64_t bucket, interval slots, interval tables, int worker) const {
    const int64_t first_group = groups_of(bucket).first;
    result_stream results(work_, batch, staging_ + worker * work_.staging_bytes(),
                          {first_group + slots.first, first_group + slots.last});
    const bool is_reused = tables.size() == 1 && scheme_.buckets > 1;
    const int64_t step =
        tables.size() == 1 ? tuning::block : clamp<int64_t>(tuning::run_table_bytes / pitch_, 1, tuning::block);
    int64_t used[tuning::block];
    int64_t counts[tuning::block];
    for (int64_t first = slots.first; first < slots.last; first += step) {
      const int64_t size = least(step, slots.last - first);
      const state_table total = table(tables.first).from(first);
      for (int64_t k = 0; k < size; ++k) counts[k] = is_counted_ ? total.count(k) : 1;
      for (int64_t t = tables.first + 1; t < tables.last; ++t) {
        const state_table later = table(t).from(first);
        kernels_.merge(kernels_.call, total, later, size);
        for (int64_t k = 0; is_counted_ && k < size; ++k) counts[k] += later.count(k);
      }
      int64_t listed = 0;
      for (int64_t k = 0; k < size; ++k) {
        used[listed] = k;
        counts[listed] = counts[k];
        listed += counts[listed] > 0 ? 1 : 0;
      }
      results.write({used, used, counts, first_group + first, listed, is_reused}, total);
    }
    results.close();
  }

  const job& work_;
  const kernel_set& kernels_;
  team threads_;
  bucket_scheme scheme_;
  partition items_;
  bool is_counted_;
  bool inline_counts_;
  int64_t pitch_;
  int64_t states_bytes_;
  int64_t table_bytes_;
  int64_t own_tables_;  // The workers' come first, then one for each chunk.
  chunk* chunks_;
  bool* is_clear_;
  std::byte* tables_;
  std::byte* staging_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
