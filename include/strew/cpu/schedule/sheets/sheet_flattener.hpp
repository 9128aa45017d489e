// Turns a dense sheet into lists of offsets, in vectors.
//
// The loop that follows then takes a third of the instructions of a sheet's own, and has no short inner loop.
#pragma once

#include <cstring>

#include "../../base/function_ref.hpp"
#include "../../ids/id_scan.hpp"
#include "row_list.hpp"
#include "sheet.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_flattener {
 public:
  /// `values` are the strides of the array that has a row for each item, or null if there is no such array to flatten.
  sheet_flattener(const addressing* values, int64_t width) : values_(values), width_(width) {}

  /// A *strip* is the rows of one item across the batches, or else those of one batch, whichever are adjacent.
  ///
  /// Passes as much of a sheet as it can to `flat`, and the rest to `other`, with the number of its first batch. Keeps
  /// the order of each batch's items. Returns false if `other` has.
  bool walk(const sheet& some, const sheet_table& table, function_ref<void(const row_list&)> flat,
            function_ref<bool(const sheet&, int64_t)> other) {
    if (values_ == nullptr || !has_short_reach(some, table)) return other(some, 0);
    const bool across = some.batches > 1 && values_->batch[0] == width_;
    const int64_t inner = across ? some.batches : some.items.size();
    const int64_t outer = across ? some.items.size() : some.batches;
    const int64_t id_pitch = across ? some.entry_step : some.batch_step;
    const int64_t value_pitch = across ? values_->row : values_->batch[0];
    const bool joins_strips =
        value_pitch == inner * width_ && (id_pitch == inner || id_pitch == 0) && inner <= tuning::block;
    if ((across ? some.batch_step != 1 : some.entry_step != 1 || values_->row != width_) ||
        (!joins_strips && inner < tuning::least_flat_values))
      return other(some, 0);

    const int64_t strips = joins_strips ? least(tuning::block / inner, outer) : 1;
    const int64_t length = divide_up(inner, divide_up(inner, tuning::block));
    lay_out({across, strips, length, table.batch_pitch});
    // Memory is read in order, unless the sheet has only a part of each strip.
    const bool has_gaps = outer > 1 && value_pitch > inner * width_;
    const int64_t strips_ahead = divide_up(tuning::block, inner);
    const auto ids_ahead = static_cast<uint64_t>(has_gaps ? strips_ahead * id_pitch : tuning::block);
    const auto values_ahead = static_cast<uint64_t>(has_gaps ? strips_ahead * value_pitch : 2 * tuning::block);
    bool complete = true;
    bool is_listed = false;
    for (int64_t strip = 0; strip < outer; strip += strips) {
      for (int64_t place = 0; place < inner; place += length) {
        const interval some_strips{strip, least(strip + strips, outer)};
        const interval some_places{place, least(place + length, inner)};
        const interval batches = across ? some_places : some_strips;
        const interval items = across ? some_strips : some_places;
        const int64_t size = batches.size() * items.size();
        const int64_t* const ids = some.ids + strip * id_pitch + place;
        if (id_pitch != 0 || length < inner || strip == 0)
          is_listed =
              list(id_pitch == 0 ? repeated(ids, some_places.size(), size) : ids, size, some.groups, table.group_pitch);
        const int64_t first_item = some.items.first + items.first;
        if (is_listed) {
          flat({some.batch(batches.first), first_item, size, table.slot(batches.first, 0), offsets_, ids, ids_ahead,
                values_ahead});
        } else {
          complete &= other({some.batch(batches.first),
                             batches.size(),
                             {first_item, first_item + items.size()},
                             some.groups,
                             across,
                             ids,
                             some.batch_step,
                             some.entry_step},
                            batches.first);
        }
      }
    }
    return complete;
  }

 private:
  struct tile {
    bool across;
    int64_t strips;
    int64_t length;
    int64_t batch_pitch;
  };

  /// offsets[k] = ids[k] * pitch + starts[k]. Returns whether all ids are below `groups`.
  struct find_offsets {
    STREW_DETAIL_ALWAYS_INLINE static bool run(const int64_t* __restrict ids, const int32_t* __restrict starts,
                                               int32_t* __restrict offsets, int64_t size, int64_t groups,
                                               uint32_t pitch) {
      uint64_t bits = 0;
      for_block(size, [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA {
        const auto id = static_cast<uint64_t>(ids[k]);
        bits |= id | (static_cast<uint64_t>(groups - 1) - id);
        offsets[k] = static_cast<int32_t>(static_cast<uint32_t>(id) * pitch + static_cast<uint32_t>(starts[k]));
      });
      return (bits & sign_bit) == 0;
    }
  };

  static bool has_short_reach(const sheet& some, const sheet_table& table) {
    const auto reach = [](int64_t count, int64_t pitch) { return capped_product(count, pitch < 0 ? -pitch : pitch); };
    return capped_sum(reach(some.batches, table.batch_pitch), reach(some.groups, table.group_pitch)) <= INT32_MAX;
  }

  /// Finds where the slots of each value's batch start, unless the last sheet had the same.
  void lay_out(const tile& wanted) {
    if (wanted.across == tile_.across && wanted.strips <= tile_.strips && wanted.length == tile_.length &&
        wanted.batch_pitch == tile_.batch_pitch)
      return;
    tile_ = wanted;
    for (int64_t strip = 0, k = 0; strip < wanted.strips; ++strip) {
      for (int64_t place = 0; place < wanted.length; ++place)
        starts_[k++] = static_cast<int32_t>((wanted.across ? place : strip) * wanted.batch_pitch);
    }
  }

  const int64_t* repeated(const int64_t* ids, int64_t count, int64_t size) {
    if (count == size) return ids;
    for (int64_t k = 0; k < count; ++k) repeated_[k] = ids[k];
    for (int64_t done = count; done < size; done *= 2)
      std::memcpy(repeated_ + done, repeated_, static_cast<size_t>(least(done, size - done)) * sizeof(int64_t));
    return repeated_;
  }

  bool list(const int64_t* ids, int64_t size, int64_t groups, int64_t pitch) {
    return with_best_isa([&](auto isa) {
      return decltype(isa)::template run<find_offsets, bool>(ids, +starts_, +offsets_, size, groups,
                                                             static_cast<uint32_t>(pitch));
    });
  }

  const addressing* values_;
  int64_t width_;
  tile tile_{};
  int32_t starts_[tuning::block];
  int32_t offsets_[tuning::block];
  int64_t repeated_[tuning::block];
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
