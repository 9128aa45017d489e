// Sorted groups as runs of items: where to cut them into tasks, and how to list the runs between two cuts.
//
// Cuts lie on the merge path of items and groups, so a hub and a stretch of empty groups both balance. Within a group
// they fall only a whole number of pieces from its start, so the order of additions does not depend on them.
//
// Nothing here trusts its input. A scan checks each entry that it reads against its two cuts, and returns false before
// it passes on anything that another task might touch. Entries can be out of order only where they change.
#pragma once

#include "changes.hpp"
#include "function_ref.hpp"
#include "id_table.hpp"
#include "kernel_set.hpp"
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The groups before `group` and the items before `item` belong to earlier tasks.
struct cut {
  int64_t group;
  int64_t item;
  bool inside;  // Whether some of this group's items are among them
};

/// Run r is the items from bounds[r] up to bounds[r + 1], of group first_group + groups[r]. The groups ascend.
struct run_block {
  const int64_t* bounds;
  const int64_t* groups;
  int64_t first_group;
  int64_t size;
  int64_t longest;  // At most
};

using run_sink = function_ref<void(const run_block&)>;

class offset_runs {
 public:
  offset_runs(const id_line& offsets, const grouping& how)
      : offsets_(offsets),
        first_{0, offsets[0], false},
        last_{how.groups, offsets[how.groups], false},
        items_(how.items) {}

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

class index_runs {
 public:
  index_runs(const id_line& ids, const grouping& how)
      : ids_(ids), first_{0, 0, false}, last_{how.groups, how.items, false}, items_(how.items) {
    if (items_ > 0 && (ids[0] < 0 || ids[items_ - 1] >= how.groups)) {
      first_.item = start_of(0, items_);
      last_.item = start_of(how.groups, items_);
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

}  // namespace strew::detail::STREW_DETAIL_CPU
