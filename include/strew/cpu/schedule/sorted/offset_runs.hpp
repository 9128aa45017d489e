// The runs of groups that are given by offsets. See runs.hpp.
#pragma once

#include "../../ids/id_lines.hpp"
#include "../../ids/id_scan.hpp"
#include "../work_lists.hpp"
#include "runs.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The offsets of at most a block of groups: where they are stored, or else in `buffer`. Null if they are bad.
inline const int64_t* few_offsets(const id_line& line, const grouping& grouped, int64_t* buffer) {
  const int64_t* offsets = line.read(0, grouped.groups + 1, buffer);
  uint64_t bits = static_cast<uint64_t>(offsets[0]);  // A descent, or a negative offset, sets the sign bit.
  for (int64_t g = 0; g < grouped.groups; ++g) {
    const auto end = static_cast<uint64_t>(offsets[g + 1]);
    bits |= end | (end - static_cast<uint64_t>(offsets[g]));
  }
  return (bits & sign_bit) == 0 && offsets[grouped.groups] <= grouped.items ? offsets : nullptr;
}

class offset_runs {
 public:
  offset_runs(const id_line& offsets, const grouping& grouped)
      : offsets_(offsets),
        first_{0, offsets[0], false},
        last_{grouped.groups, offsets[grouped.groups], false},
        items_(grouped.items) {}

  bool ends_are_valid() const { return first_.item >= 0 && first_.item <= last_.item && last_.item <= items_; }
  static bool skips_items() { return false; }
  cut first() const { return first_; }
  cut last() const { return last_; }

  cut cut_at(int64_t diagonal, int64_t piece) const {
    const auto start = [&](int64_t g) { return clamp(offsets_[g], first_.item, last_.item); };
    const int64_t group = first_where(1, last_.group, [&](int64_t g) { return g + start(g) > diagonal; }) - 1;
    const int64_t into = clamp<int64_t>(diagonal - group - start(group), 0, start(group + 1) - start(group) - 1);
    const int64_t whole_pieces = greatest<int64_t>(into, 0) / piece * piece;
    return {group, start(group) + whole_pieces, whole_pieces > 0};
  }

  /// Passes empty groups on, unless they are most.
  bool scan(const cut& from, const cut& to, run_sink sink) const {
    const auto pass_part = [&](int64_t group, int64_t first, int64_t last) {
      const int64_t bounds[] = {first, last};
      if (first < last) sink({bounds, consecutive_slots(), group, 1, last - first});
    };
    int64_t first = from.group;
    int64_t previous = from.item;
    if (from.inside && from.group < to.group) {
      previous = offsets_[++first];
      if (previous <= from.item || previous > to.item) return false;
      pass_part(from.group, from.item, previous);
    } else if (!from.inside && offsets_[first] != previous) {
      return false;
    }
    int64_t buffer[tuning::block + 1];
    for (; first < to.group; first += tuning::block) {
      const int64_t count = least(tuning::block, to.group - first);
      const int64_t* offsets = offsets_.read(first, count + 1, buffer);
      const bool is_sparse = offsets[count] < previous + count / 2;
      if (offsets[count] > to.item) return false;
      if (is_sparse ? !pass_occupied(offsets, first, count, sink) : !pass_all(offsets, first, count, sink))
        return false;
      previous = offsets[count];
    }
    if (previous < to.item && !to.inside) return false;
    pass_part(to.group, previous, to.item);
    return true;
  }

 private:
  static bool pass_all(const int64_t* offsets, int64_t first_group, int64_t count, run_sink sink) {
    prefetch_ids(offsets, count);
    const int64_t longest = step_bound(offsets, count);
    if (longest >= 0) sink({offsets, consecutive_slots(), first_group, count, longest});
    return longest >= 0;
  }

  static bool pass_occupied(const int64_t* offsets, int64_t first_group, int64_t count, run_sink sink) {
    place_list changes;
    find_changes(offsets, count, changes);
    int64_t groups[tuning::block];
    int64_t bounds[tuning::block + 1];
    int64_t previous = bounds[0] = offsets[0];
    for (int64_t r = 0; r < changes.size; ++r) {
      groups[r] = changes.places[r];
      const int64_t end = bounds[r + 1] = offsets[groups[r] + 1];
      if (end < std::exchange(previous, end)) return false;
    }
    sink({bounds, groups, first_group, changes.size, previous - offsets[0]});
    return true;
  }

  id_line offsets_;
  cut first_;
  cut last_;
  int64_t items_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
