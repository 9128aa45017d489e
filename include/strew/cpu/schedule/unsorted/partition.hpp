// A stable partition of unsorted items into buckets of consecutive groups, at four bytes an item.
//
// Each tile of items is partitioned on its own, in cache, so the ids come from memory once and no pass waits on
// another. A bucket's items are its part of the first tile, then of the second, and so on.
#pragma once

#include <atomic>

#include "../../ids/block_partition.hpp"
#include "../../ids/id_lines.hpp"
#include "../../runtime/scratch.hpp"
#include "../../simd/prefetch.hpp"
#include "../job.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class partition {
 public:
  /// An entry has an item's place in its tile, and its group's place in its bucket, in this many bits each.
  static constexpr int entry_bits = 16;
  static constexpr int64_t tile_items = 1 << 15;

  /// Lays out the scratch of the partition. One bucket needs none, since its items keep their order, and
  /// nor do ids that have a block_partition.
  partition(const reduction_job& work, int bucket_bits, int64_t buckets, const team& threads, arena& memory)
      : grouped_(work.ids.grouped),
        blocks_(work.blocks),
        bits_(bucket_bits),
        buckets_(buckets),
        tiles_(buckets > 1 && blocks_ == nullptr ? divide_up(grouped_.items, tile_items) : 0),
        threads_(threads.limited_to(tiles_)),
        pitch_(round_to_cache_lines((buckets + 2) * int64_t{sizeof(uint32_t)}) / int64_t{sizeof(uint32_t)}),
        entries_(memory.take<uint32_t>(tiles_ > 0 ? grouped_.items : 0)),
        starts_(memory.take<uint32_t>(capped_product(tiles_, pitch_))),
        sizes_(memory.take<int64_t>(buckets)) {}

  /// Returns false if it has left out an id that is out of range.
  bool build(const id_line& ids) {
    sizes_[0] = grouped_.items;
    ids_ = &ids;
    if (blocks_ != nullptr) return blocks_->is_complete();
    if (buckets_ == 1 || built_offset_ == ids.offset()) return sum_sizes();
    std::atomic<bool> complete{true};
    threads_.for_each(tiles_, [&](int64_t tile, int /*worker*/) {
      if (!build_tile(ids, tile)) complete = false;
    });
    built_offset_ = ids.offset();
    is_complete_ = complete;
    return sum_sizes();
  }

  int64_t size(int64_t bucket) const { return blocks_ != nullptr ? blocks_->size(bucket) : sizes_[bucket]; }

  /// How many of a bucket's items stand before a position.
  int64_t rank_at(int64_t bucket, int64_t position) const {
    if (buckets_ == 1) return position;
    int64_t rank = 0;
    for (int64_t base = 0; base < position; base += tile_items) {
      const uint32_t* starts = starts_ + base / tile_items * pitch_ + bucket;
      const auto is_after = [&](int64_t k) { return base + (entries_[base + k] & place_mask) >= position; };
      rank += (base + tile_items <= position ? starts[1] : first_where(starts[0], starts[1], is_after)) - starts[0];
    }
    return rank;
  }

  /// Lists the items of a bucket that have the given ranks in it, in order. `table_size` is only passed on.
  void list(int64_t bucket, interval ranks, int64_t table_size, function_ref<void(const item_list&)> sink) const {
    if (blocks_ != nullptr) {
      return blocks_->list(*ids_, bucket, ranks, [&](const id_block& block) {
        sink({block.entries, nullptr, block.first, block.size, table_size});
      });
    }
    if (buckets_ == 1) {
      for (const id_block block : id_blocks::of_any_size(*ids_, ranks))
        sink({block.entries, nullptr, block.first, block.size, table_size});
      return;
    }
    int64_t slots[tuning::block];
    int64_t positions[tuning::block];
    int64_t size = 0;
    for (int64_t tile = 0, rank = 0; rank < ranks.last; ++tile) {
      const uint32_t* starts = starts_ + tile * pitch_ + bucket;
      const int64_t base = tile * tile_items;
      const uint32_t* entry = entries_ + base + starts[0];
      const int64_t here = starts[1] - starts[0];
      if (tile + 1 < tiles_) prefetch(entries_ + base + tile_items, starts[pitch_]);
      if (tile + 2 < tiles_) prefetch(starts + 2 * pitch_, 0);
      for (int64_t k = greatest<int64_t>(ranks.first - rank, 0), end = least(here, ranks.last - rank); k < end;) {
        for (const int64_t stop = least(end, k + tuning::block - size); k < stop; ++k, ++size) {
          slots[size] = entry[k] >> entry_bits;
          positions[size] = base + (entry[k] & place_mask);
        }
        if (size == tuning::block) sink({slots, positions, 0, std::exchange(size, 0), table_size});
      }
      rank += here;
    }
    if (size > 0) sink({slots, positions, 0, size, table_size});
  }

 private:
  static constexpr uint32_t place_mask = (1U << entry_bits) - 1;

  /// Calls f(place in the tile, id) for the ids that are in range.
  template <class F>
  STREW_DETAIL_ALWAYS_INLINE void for_ids(const id_line& ids, interval tile, bool prefetches, const F& f) const {
    const int64_t groups = grouped_.groups;
    for (const id_block block : id_blocks(ids, tile)) {
      const int64_t first = block.first - tile.first;
      for (int64_t i = 0; i < block.size; ++i) {
        if (prefetches && i % ids_per_cache_line == 0) prefetch_stream(block.entries + i);
        if (in_range(block[i], groups)) f(static_cast<uint32_t>(first + i), block[i]);
      }
    }
  }

  /// A counting sort. Bucket b is counted in starts[b + 2], so that placing its entries leaves starts[b + 1] right.
  bool build_tile(const id_line& ids, int64_t tile) const {
    const interval items{tile * tile_items, least((tile + 1) * tile_items, grouped_.items)};
    uint32_t* starts = starts_ + tile * pitch_;
    uint32_t* entries = entries_ + items.first;
    const int bits = bits_;
    const int64_t low_bits = (int64_t{1} << bits) - 1;
    for (int64_t b = 0; b < buckets_ + 2; ++b) starts[b] = 0;
    for_ids(ids, items, true, [=](uint32_t /*place*/, int64_t id) { ++starts[(id >> bits) + 2]; });
    for (int64_t b = 2; b < buckets_ + 2; ++b) starts[b] = starts[b] + starts[b - 1];
    for_ids(ids, items, false, [=](uint32_t place, int64_t id) {
      entries[starts[(id >> bits) + 1]++] = static_cast<uint32_t>(id & low_bits) << entry_bits | place;
    });
    return starts[buckets_] == items.size();
  }

  bool sum_sizes() {
    if (buckets_ == 1) return true;
    threads_.for_bytes(tiles_ * buckets_ * int64_t{sizeof(int64_t)})
        .for_parts(buckets_, [&](interval part, int /*worker*/) {
          for (int64_t b = part.first; b < part.last; ++b) sizes_[b] = 0;
          for (const uint32_t* starts = starts_; starts != starts_ + tiles_ * pitch_; starts += pitch_) {
            for (int64_t b = part.first; b < part.last; ++b) sizes_[b] += starts[b + 1] - starts[b];
          }
        });
    return is_complete_;
  }

  const grouping& grouped_;
  const block_partition* blocks_;
  int bits_;
  int64_t buckets_;
  int64_t tiles_;
  team threads_;
  int64_t pitch_;
  uint32_t* entries_;
  uint32_t* starts_;  // For each tile, where each bucket's entries start
  int64_t* sizes_;
  const id_line* ids_ = nullptr;
  std::optional<int64_t> built_offset_;  // Batches that share their ids share the partition.
  bool is_complete_ = true;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
