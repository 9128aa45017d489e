// The runs of groups that are given by sorted ids. See runs.hpp.
#pragma once

#include "../../ids/id_lines.hpp"
#include "../../ids/id_scan.hpp"
#include "../work_lists.hpp"
#include "runs.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class index_runs {
 public:
  index_runs(const id_line& ids, const grouping& grouped)
      : ids_(ids), first_{0, 0, false}, last_{grouped.groups, grouped.items, false}, items_(grouped.items) {
    if (items_ > 0 && (ids[0] < 0 || ids[items_ - 1] >= grouped.groups)) {
      first_.item = start_of(0, items_);
      last_.item = start_of(grouped.groups, items_);
    }
  }

  static bool ends_are_valid() { return true; }
  bool skips_items() const { return first_.item > 0 || last_.item < items_; }
  cut first() const { return first_; }
  cut last() const { return last_; }

  cut cut_at(int64_t diagonal, int64_t piece) const {
    const auto id = [&](int64_t i) {
      return i < last_.item ? clamp<int64_t>(ids_[i], 0, last_.group - 1) : last_.group;
    };
    const int64_t item = first_where(first_.item, last_.item, [&](int64_t i) { return i + id(i) >= diagonal; });
    const int64_t earliest = item > first_.item ? id(item - 1) + 1 : 0;
    if (earliest <= id(item)) return {clamp(diagonal - item, earliest, id(item)), item, false};
    const int64_t start = start_of(id(item), item);
    const int64_t whole_pieces = (item - start) / piece * piece;
    return {id(item), start + whole_pieces, whole_pieces > 0};
  }

  bool scan(const cut& from, const cut& to, run_sink sink) const {
    if (from.item == to.item) return true;
    if ((from.inside && ids_[from.item] != from.group) || (to.inside && ids_[to.item - 1] != to.group)) return false;
    place_list changes;
    int64_t buffer[tuning::block + 1];
    int64_t groups[tuning::block + 1];
    int64_t bounds[tuning::block + 2];
    int64_t previous = from.group - 1;
    bounds[0] = from.item;
    for (int64_t first = from.item; first < to.item; first += tuning::block) {
      // One more shows whether the last run ends here.
      const int64_t count = least(tuning::block + 1, to.item - first);
      const int64_t* ids = ids_.read(first, count, buffer);
      find_changes(ids, count - 1, changes);
      if (count <= tuning::block) changes.places[changes.size++] = static_cast<uint16_t>(count - 1);
      const int64_t size = changes.size;
      for (int64_t r = 0; r < size; ++r) {
        const int64_t place = changes.places[r];
        const int64_t group = groups[r] = ids[place];
        bounds[r + 1] = first + place + 1;
        if (group <= std::exchange(previous, group)) return false;
      }
      if (previous >= to.group + (to.inside ? 1 : 0)) return false;
      sink({bounds, groups, 0, size, bounds[size] - bounds[0]});
      bounds[0] = bounds[size];
    }
    return true;
  }

  /// Like scan, but passes the groups of at most a block of items to `short_groups`, whole and with their ids.
  bool scan_items(const cut& from, const cut& to, run_sink sink,
                  function_ref<void(const item_list&)> short_groups) const {
    int64_t buffer[tuning::block + 1];
    for (cut at = from; at.item < to.item;) {
      const int64_t count = least(tuning::block + 1, to.item - at.item);
      const int64_t* ids = ids_.read(at.item, count, buffer);
      prefetch_ids(ids, count);
      if (ids[0] < at.group || step_bound(ids, count - 1) < 0 || ids[count - 1] >= to.group + (to.inside ? 1 : 0))
        return false;
      int64_t size = at.inside ? 0 : count;
      while ((count > tuning::block || to.inside) && size > 0 && ids[size - 1] == ids[count - 1]) --size;
      if (size > 0) {
        short_groups({ids, nullptr, at.item, size, last_.group, true});
        at = {ids[size - 1] + 1, at.item + size, false};
        continue;
      }
      const int64_t end = first_where(at.item + 1, to.item, [&](int64_t i) { return ids_[i] > ids[0]; });
      const cut next = end == to.item ? to : cut{ids[0] + 1, end, false};
      if (next.group > to.group || !scan(at, next, sink)) return false;
      at = next;
    }
    return true;
  }

 private:
  int64_t start_of(int64_t group, int64_t limit) const {
    return first_where(first_.item, limit, [&](int64_t i) { return ids_[i] >= group; });
  }

  id_line ids_;
  cut first_;
  cut last_;
  int64_t items_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
