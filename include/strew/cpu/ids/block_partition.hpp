// A partition of local ids, which moves no item: a bucket lists the blocks of ids that touch it.
//
// Ids are local if they are nearly sorted, reversed or cyclic, or name neighbours in a mesh. A block then touches one
// or two buckets, each of which passes over the other's ids. Sorting such items into buckets would cost several times
// as much as folding them, and tables for chunks would be mostly empty.
#pragma once

#include <atomic>

#include "../runtime/scratch.hpp"
#include "check.hpp"
#include "hubs.hpp"
#include "id_scan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class block_partition {
 public:
  explicit block_partition(const host_context& context) : context_(context), memory_(context) {}

  /// Whether the first line seems local, and a table with rows of that size is too large for the near caches.
  STREW_DETAIL_NOINLINE static bool may_suit(const id_lines& index, int64_t row_bytes) {
    const int64_t groups = bucket_groups(row_bytes);
    return index.grouped.groups > tuning::near_table_bytes / row_bytes && groups >= tuning::least_local_bucket_groups &&
           seem_local(index.line(0), index.grouped.items, groups);
  }

  /// Returns false if the ids are not one local line after all. That depends only on the ids and the shapes.
  bool build(const id_lines& index, int64_t row_bytes) {
    items_ = index.grouped.items;
    groups_ = index.grouped.groups;
    blocks_ = divide_up(items_, tuning::block);
    if (blocks_ < tuning::least_local_blocks || groups_ / tuning::most_rows_per_item > items_ ||
        index.grouped.lines() != 1 || !may_suit(index, row_bytes))
      return false;
    bits_ = significant_bits(static_cast<uint64_t>(bucket_groups(row_bytes))) - 1;
    const id_line ids = index.line(0);
    if (sample_is_spread(ids)) return false;

    auto* const reaches = memory_.take<reach>(blocks_);
    std::atomic<int64_t> visits{0};
    team_for_ids(context_.threads, index).for_parts(blocks_, [&](interval part, int /*worker*/) {
      int64_t mine = 0;
      for (const id_block block :
           id_blocks(ids, {part.first * tuning::block, least(part.last * tuning::block, items_)}))
        mine += (reaches[block.first / tuning::block] = reach_of(block)).size();
      visits += mine;
    });
    if (visits > blocks_ + blocks_ / 2) return false;
    list_by_bucket(reaches, visits);
    return true;
  }

  int bits() const { return bits_; }
  int64_t buckets() const { return ((groups_ - 1) >> bits_) + 1; }

  /// Whether all ids are in range.
  bool is_complete() const { return is_complete_; }

  /// A bucket's items, counting all of each block that touches it.
  int64_t size(int64_t bucket) const { return (starts_[bucket + 1] - starts_[bucket]) * tuning::block; }
  int64_t total_size() const { return starts_[buckets()] * tuning::block; }

  /// Lists the blocks of a bucket that start within `ranks` of its items. Their ids count from its first group, so
  /// those of other buckets are out of its range.
  STREW_DETAIL_NOINLINE void list(const id_line& ids, int64_t bucket, interval ranks,
                                  function_ref<void(const id_block&)> sink) const {
    const auto first_group = static_cast<uint64_t>(bucket) << bits_;
    int64_t buffer[tuning::block];
    int64_t slots[tuning::block];
    for (int64_t k = divide_up(ranks.first, tuning::block); k < divide_up(ranks.last, tuning::block); ++k) {
      const int64_t first = listed_[starts_[bucket] + k] * tuning::block;
      const int64_t size = least(tuning::block, items_ - first);
      const int64_t* const entries = ids.read(first, size, buffer);
      subtract(entries, size, first_group, slots);
      sink({slots, first, size});
    }
  }

 private:
  /// The buckets that a block may touch: those in a range whose number, modulo 64, is in a mask.
  struct reach {
    int64_t first;
    int64_t last;
    uint64_t mask;
    bool is_complete;

    /// Goes by the bits of the mask, since one outlier can stretch the range over all buckets.
    template <class F>
    void for_each(const F& f) const {
      for (int64_t start = first; start <= least(last, first + 63); ++start) {
        for (int64_t bucket = start; bucket <= last && (mask >> start % 64 & 1U) != 0; bucket += 64) f(bucket);
      }
    }

    int64_t size() const {
      int64_t count = 0;
      for_each([&](int64_t /*bucket*/) { ++count; });
      return count;
    }
  };

  STREW_DETAIL_NOINLINE static void subtract(const int64_t* __restrict ids, int64_t size, uint64_t amount,
                                             int64_t* __restrict into) {
    prefetch_ids(ids, size);
    for_block(size, [=](int64_t i) STREW_DETAIL_INLINE_LAMBDA {
      into[i] = static_cast<int64_t>(static_cast<uint64_t>(ids[i]) - amount);
    });
  }

  static int64_t bucket_groups(int64_t row_bytes) { return tuning::local_bucket_bytes / row_bytes; }

  STREW_DETAIL_NOINLINE reach reach_of(const id_block& block) const {
    prefetch_ids(block.entries, block.size);
    const interval span = span_of(block.entries, block.size);
    if (span.first >= 0 && span.last <= groups_ && ((span.last - 1) >> bits_) - (span.first >> bits_) <= 1)
      return {span.first >> bits_, (span.last - 1) >> bits_, ~uint64_t{0}, true};
    reach found{buckets(), -1, 0, true};
    for (int64_t i = 0; i < block.size; ++i) {
      if (!in_range(block[i], groups_)) {
        found.is_complete = false;
        continue;
      }
      const int64_t bucket = block[i] >> bits_;
      found = {least(found.first, bucket), greatest(found.last, bucket), found.mask | uint64_t{1} << (bucket & 63),
               found.is_complete};
    }
    return found;
  }

  /// Whether a few whole blocks touch many buckets. The ids around a hub are spread, yet most pairs of them are near.
  STREW_DETAIL_SET_UP bool sample_is_spread(const id_line& ids) const {
    int64_t visits = 0;
    for (int64_t k = 0; k < tuning::local_samples; ++k) {
      const int64_t first = blocks_ / tuning::local_samples * k * tuning::block;
      for (const id_block block : id_blocks(ids, {first, first + tuning::block})) visits += reach_of(block).size();
    }
    return visits > 3 * tuning::local_samples;
  }

  /// A counting sort. Bucket b is counted in starts_[b + 2], so that placing its blocks leaves starts_[b + 1] right.
  STREW_DETAIL_SET_UP void list_by_bucket(const reach* reaches, int64_t visits) {
    starts_ = memory_.take<int64_t>(buckets() + 2);
    listed_ = memory_.take<int64_t>(visits);
    for (int64_t b = 0; b < buckets() + 2; ++b) starts_[b] = 0;
    for (int64_t k = 0; k < blocks_; ++k) {
      reaches[k].for_each([&](int64_t bucket) { ++starts_[bucket + 2]; });
      is_complete_ = is_complete_ && reaches[k].is_complete;
    }
    for (int64_t b = 2; b < buckets() + 2; ++b) starts_[b] += starts_[b - 1];
    for (int64_t k = 0; k < blocks_; ++k)
      reaches[k].for_each([&](int64_t bucket) { listed_[starts_[bucket + 1]++] = k; });
  }

  const host_context& context_;
  scratch_pile memory_;
  int64_t items_ = 0;
  int64_t groups_ = 0;
  int64_t blocks_ = 0;
  int bits_ = 0;
  bool is_complete_ = true;
  int64_t* starts_ = nullptr;  // For each bucket, where its blocks start in the list
  int64_t* listed_ = nullptr;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
