// Gives sheets their ids or offsets, whatever the type and the kind of the groups.
#pragma once

#include "../../base/function_ref.hpp"
#include "../../ids/id_lines.hpp"
#include "../../ids/id_scan.hpp"
#include "../../ids/offset_expander.hpp"
#include "sheet.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// What it gives is valid until it reads again. Sorted ids are not checked.
class sheet_reader {
 public:
  using sink = function_ref<bool(const sheet&)>;

  STREW_DETAIL_NOINLINE sheet_reader(const layout& merged, const id_lines& ids)
      : ids_(ids), strides_(merged.address(ids.grouped.ids)) {}

  /// Passes on a sheet with an id for each item, in as many parts as it takes. Returns false if `take` does, or for bad
  /// offsets. Offsets and plans are only for sheets of tiny batches.
  STREW_DETAIL_NOINLINE bool with_ids(sheet whole, sink take) {
    if (!is_per_item(ids_.grouped.kind) || ids_.order != nullptr) return number_items(whole) && take(whole);
    const int64_t step = ids_.source.direct != nullptr ? whole.items.size() : tuning::sheet_entries / lines_in(whole);

    for (int64_t first = whole.items.first; first < whole.items.last; first += step) {
      sheet part = whole;
      part.items = {first, least(first + step, whole.items.last)};
      read(part, part.items);
      if (!take(part)) return false;
    }
    return true;
  }

  /// A sheet of tiny batches with its offsets.
  sheet with_offsets(sheet whole) {
    read(whole, {0, whole.groups + 1});
    return whole;
  }

 private:
  int64_t lines_in(const sheet& some) const { return strides_.batch[0] == 0 ? 1 : some.batches; }

  /// Points a sheet at some entries of each of its lines: where they are stored if possible, and else in the buffer.
  STREW_DETAIL_NOINLINE void read(sheet& some, interval entries) {
    const int64_t step = ids_.grouped.ids.stride[ids_.grouped.axis];
    const int64_t offset = strides_.offset(some.first);
    const int64_t lines = lines_in(some);
    const bool are_stored = entries.last <= ids_.entries();  // Starts lack the last offset.
    some.batch_step = strides_.batch[0];
    some.entry_step = step;
    if (ids_.source.direct != nullptr && are_stored) {
      some.ids = ids_.source.direct + offset + entries.first * step;
      return;
    }
    some.ids = entries_;
    if (are_stored && lines > 1 &&
        (step == 1 ? some.batch_step == entries.size() : some.batch_step == 1 && step == lines))
      return copy({ids_.source, offset + entries.first * step, 1, size_limit, 0}, {0, lines * entries.size()},
                  entries_);
    if (are_stored && lines > entries.size()) {
      for (int64_t e = 0; e < entries.size(); ++e)
        copy({ids_.source, offset + (entries.first + e) * step, some.batch_step, lines, 0}, {0, lines},
             entries_ + e * lines);
      some.batch_step = 1;
      some.entry_step = lines;
      return;
    }
    for (int64_t k = 0; k < lines; ++k)
      copy(ids_.line_at(offset + k * some.batch_step), entries, entries_ + k * entries.size());
    some.batch_step = lines > 1 ? entries.size() : 0;
    some.entry_step = 1;
  }

  STREW_DETAIL_NOINLINE static void copy(const id_line& line, interval part, int64_t* into) {
    const int64_t* const entries = line.read(part.first, part.size(), into);
    if (entries != into) std::memcpy(into, entries, static_cast<size_t>(part.size()) * sizeof(int64_t));
  }

  /// Gives each item of a sheet its group's id, or -1. Returns false for bad offsets.
  STREW_DETAIL_NOINLINE bool number_items(sheet& some) {
    const int64_t items = some.items.size();
    const int64_t lines = lines_in(some);
    const bool has_offsets = !is_per_item(ids_.grouped.kind);
    read(some, {0, has_offsets ? some.groups + 1 : items});
    for (int64_t k = 0; k < lines; ++k) {
      const int64_t* const entries = some.ids + k * some.batch_step;
      int64_t* const ids = numbers_ + k * items;
      if (ids_.order == nullptr) {
        if (!expand(entries, some, ids)) return false;
        continue;
      }
      int64_t sorted[tuning::tiny_batch_values + ids_per_cache_line];
      if (has_offsets && !expand(entries, some, sorted)) return false;
      const int64_t* const order = ids_.order_of(ids_.line_at(strides_.offset(some.batch(k))));
      for (int64_t i = 0; i < items; ++i) ids[order[i]] = has_offsets ? sorted[i] : entries[i * some.entry_step];
    }
    some.ids = numbers_;
    some.batch_step = lines > 1 ? items : 0;
    some.entry_step = 1;
    return true;
  }

  /// Writes the ids of one line, and up to a cache line after them.
  static bool expand(const int64_t* offsets, const sheet& some, int64_t* ids) {
    const int64_t items = some.items.last;
    const int64_t groups = some.groups;
    const int64_t step = some.entry_step;
    int64_t first = 0;
    for (int64_t g = 0; g <= groups; ++g) {
      const int64_t last = offsets[g * step];
      if (!STREW_DETAIL_LIKELY(first <= last && last <= items)) return false;
      offset_expander::fill(ids, std::exchange(first, last), last, g - 1);
    }
    for (; first < items; ++first) ids[first] = -1;
    return true;
  }

  const id_lines& ids_;
  addressing strides_;
  int64_t entries_[tuning::sheet_entries];
  int64_t numbers_[tuning::sheet_entries + ids_per_cache_line];
};

/// Whether the ids of a sheet never descend, and are all in range.
inline bool has_sorted_ids(const sheet& some) {
  const int64_t lines = some.batch_step == 0 ? 1 : some.batches;
  const int64_t step = some.batch_step;
  const auto bits_of = [&](const int64_t* low, const int64_t* high) {
    uint64_t bits = 0;
    for (int64_t k = 0; k < lines; ++k)
      bits |= static_cast<uint64_t>(high[k * step]) |
              (static_cast<uint64_t>(high[k * step]) - static_cast<uint64_t>(low[k * step]));
    return bits;
  };
  uint64_t bits = bits_of(some.ids, some.ids);
  for (int64_t i = some.items.first + 1; i < some.items.last; ++i) bits |= bits_of(some.ids_of(i - 1), some.ids_of(i));
  const int64_t* const last = some.ids_of(some.items.last - 1);
  for (int64_t k = 0; k < lines; ++k)
    bits |= static_cast<uint64_t>(some.groups - 1) - static_cast<uint64_t>(last[k * step]);
  return (bits & sign_bit) == 0;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
