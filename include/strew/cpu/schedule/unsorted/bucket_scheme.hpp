// How unsorted items are divided: by their groups into buckets, and within a bucket into chunks.
//
// Chunks and sets affect the order of additions, so they must not depend on the threads. There are two schemes:
// - If a table of all groups is not large, the shapes say where the items are cut into chunks, and every bucket is cut
//   there. Buckets are then only a way to employ more threads than there are chunks.
// - Else the shapes give buckets that fit in a cache, and those with many items are cut, which balances a hub.
#pragma once

#include "../../../core/keys.hpp"
#include "../job.hpp"
#include "partition.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class bucket_scheme {
 public:
  int bits = 0;
  int64_t bucket_groups;  // In a full one
  int64_t buckets = 1;
  bool may_use_out_as_table = false;  // Whether out can be the table, of the only bucket, unless a group is long
  bool uses_out_as_table = false;

  STREW_DETAIL_SET_UP bucket_scheme(const reduction_job& work, int threads)
      : bucket_groups(work.groups()),
        groups_(work.groups()),
        items_(work.blocks != nullptr ? work.blocks->total_size() : work.items()),
        width_(work.merged.full_width),
        row_bytes_(capped_product(work.merged.full_width, work.kernels.state_bytes)),
        item_bytes_(capped_product(work.merged.full_width, work.kernels.item_bytes)) {
    const bool is_narrow = item_bytes_ <= tuning::narrow_row_bytes;
    const bool is_small_call = items_ < 2 * grain_items();
    const bool is_column = width_ == 1;
    const int64_t least_half = is_column ? 2 * groups_ : is_narrow ? groups_ : smallest_chunk();
    const bool can_halve = !is_small_call && items_ / 2 >= least_half;
    const bool has_bulky_states = row_bytes_ / tuning::most_chunk_growth > item_bytes_;
    const int64_t largest_table = !is_narrow         ? tuning::whole_table_bytes
                                  : has_bulky_states ? 2 * tuning::whole_table_bytes
                                                     : tuning::whole_table_bytes_for_narrow_rows;
    if (work.blocks != nullptr) {
      use_bits(work.blocks->bits());
      cut_large_buckets();
    } else if (can_halve && table_bytes() <= largest_table) {
      const int64_t chunk_items = least(greatest(smallest_chunk(), items_ / tuning::max_chunks), countable);
      chunks_in_all_ = greatest<int64_t>(whole_chunks(items_, chunk_items), 2);
      if (work.kernels.is_exact && items_ <= countable)  // Its chunks only serve the threads.
        chunks_in_all_ = least(chunks_in_all_, threads == 1 ? 1 : 2 * power_of_two_from(threads));
      may_partition_ = width_ >= tuning::least_width_to_partition && !is_tiny_table();
      if (may_partition_ && threads >= chunks_in_all_ * tuning::threads_to_partition) split(threads / chunks_in_all_);
    } else if (!can_halve && items_ <= countable && (is_column || is_small_call)) {
      chunks_in_all_ = 1;
      may_use_out_as_table = work.kernels.states_are_results;
      uses_out_as_table = may_use_out_as_table && !work.cuts_long_groups();
      // A table takes the place of out where the items outnumber it: partitioning a hub would cost more.
      const bool stays_whole = uses_out_as_table || (may_use_out_as_table && groups_ <= items_);
      const int64_t whole_table = is_small_call ? tuning::grain_bytes : tuning::whole_table_bytes;
      if (!stays_whole && table_bytes() > whole_table) split(tuning::min_buckets);
    } else {
      split(tuning::min_buckets);
      cut_large_buckets();
    }
  }

  /// Whether all buckets are cut, and at the same positions.
  bool cuts_all() const { return chunks_in_all_ > 1; }

  /// Into how many chunks a bucket with that many items is cut; 1 if it is not.
  STREW_DETAIL_NOINLINE int64_t chunks_for(int64_t items) const {
    return chunks_in_all_ > 0 ? chunks_in_all_ : whole_chunks(items, chunk_items_);
  }

  /// The most items in any chunk, or in a bucket that is not cut.
  int64_t most_task_items() const {
    return chunks_in_all_ > 0 ? divide_up(items_, chunks_in_all_) : least(items_, 2 * chunk_items_ + tuning::block);
  }

  /// Into how many sets a table's slots fall, to have their items counted (table_carries.hpp). Sets of several slots
  /// keep the counters in the first-level cache, and a lone set needs no counting.
  int64_t sets() const {
    if (may_partition_) return power_of_two_from(greatest<int64_t>(bucket_groups, 2));
    if (is_tiny_table()) return 1;
    const int64_t set_slots = clamp<int64_t>(tuning::set_bytes / row_bytes_, 1, tuning::most_set_slots);
    return power_of_two_from(greatest(divide_up(bucket_groups, set_slots), least(bucket_groups, tuning::least_sets)));
  }

  /// The most chunks that all the buckets which are cut can have together.
  int64_t most_chunks() const {
    if (chunks_in_all_ > 0) return cuts_all() ? chunks_in_all_ * buckets : 0;
    return items_ / chunk_items_ > 1 ? items_ / chunk_items_ : 0;
  }

 private:
  static constexpr int64_t countable = 1 << 30;  // A chunk has under twice its least size, and counts in 32 bits.

  /// How many chunks of at least that size to cut: a power of two, which most numbers of threads share evenly.
  static int64_t whole_chunks(int64_t items, int64_t chunk_items) {
    int64_t chunks = 1;
    while (chunks * 2 <= items / chunk_items) chunks *= 2;
    return chunks;
  }

  static int64_t power_of_two_from(int64_t count) {
    return int64_t{1} << significant_bits(static_cast<uint64_t>(count - 1));
  }

  bool is_tiny_table() const { return bucket_groups <= tuning::tiny_table_vectors / divide_up(width_, 8); }
  int64_t table_bytes() const { return capped_product(bucket_groups, row_bytes_); }
  int64_t grain_items() const {
    return divide_up(tuning::grain_bytes, capped_sum(item_bytes_, tuning::item_overhead_bytes));
  }

  STREW_DETAIL_NOINLINE int64_t smallest_chunk() const {
    const int64_t bulk = clamp<int64_t>(row_bytes_ / greatest<int64_t>(item_bytes_, 1), 1, tuning::most_chunk_growth);
    const int64_t to_repay_table = greatest(capped_product(bucket_groups, tuning::chunk_items_per_group * bulk),
                                            table_bytes() / tuning::table_bytes_per_item);
    return greatest(to_repay_table, grain_items());
  }

  /// Divides the groups into buckets that fit in a cache, and into at least so many.
  STREW_DETAIL_NOINLINE void split(int64_t at_least) {
    const int64_t most = least(tuning::bucket_bytes / row_bytes_, groups_ / at_least);
    int fitting = 0;
    while (fitting < partition::entry_bits && int64_t{2} << fitting <= most) ++fitting;
    use_bits(fitting);
  }

  void use_bits(int bucket_bits) {
    bits = bucket_bits;
    bucket_groups = least(int64_t{1} << bits, groups_);
    buckets = divide_up(groups_, bucket_groups);
  }

  /// Average buckets stay whole.
  void cut_large_buckets() {
    chunk_items_ = least(greatest(smallest_chunk(), items_ / least(buckets, tuning::max_chunks)), countable);
  }

  int64_t groups_;
  int64_t items_;
  int64_t width_;
  int64_t row_bytes_;
  int64_t item_bytes_;
  bool may_partition_ = false;  // Whether the buckets depend on the threads
  int64_t chunks_in_all_ = 0;   // 0 if it depends on the bucket
  int64_t chunk_items_ = 0;     // At least, where it does
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
