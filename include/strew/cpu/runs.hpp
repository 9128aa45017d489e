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
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The groups before `group` and the items before `item` belong to earlier tasks.
struct cut {
  int64_t group;
  int64_t item;
  bool inside;  // Whether some of this group's items are among them
};

/// Run r is the items from bounds[r] up to bounds[r + 1], at least one, of group groups[r].
struct run_block {
  int64_t size = 0;
  int64_t groups[tuning::block + 1];
  int64_t bounds[tuning::block + 2];

  void restart() {
    bounds[0] = bounds[size];
    size = 0;
  }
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

  bool scan(const cut& from, const cut& to, run_sink sink) const {
    run_block runs;
    change_list changes;
    int64_t buffer[tuning::block + 1];
    int64_t previous = runs.bounds[0] = from.item;
    if (!from.inside && offsets_[from.group] != from.item) return false;
    for (int64_t first = from.group; first < to.group; first += tuning::block) {
      const int64_t count = least(tuning::block, to.group - first);
      const int64_t* offsets = offsets_.read(first, count + 1, buffer);
      find_changes(offsets, count, offsets_.is_stream(), changes);
      bool descends = false;
      for (int64_t r = 0; r < changes.size; previous = runs.bounds[++r]) {
        runs.groups[r] = first + changes.places[r];
        runs.bounds[r + 1] = offsets[changes.places[r] + 1];
        descends = either(descends, runs.bounds[r + 1] <= previous);
      }
      if (descends || previous > to.item) return false;
      runs.size = changes.size;
      sink(runs);
      runs.restart();
    }
    if (previous == to.item) return true;
    if (!to.inside) return false;
    runs.groups[0] = to.group;
    runs.bounds[runs.size = 1] = to.item;
    sink(runs);
    return true;
  }

 private:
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
    run_block runs;
    change_list changes;
    int64_t buffer[tuning::block + 1];
    int64_t previous = from.group - 1;
    runs.bounds[0] = from.item;
    for (int64_t first = from.item; first < to.item; first += tuning::block) {
      const int64_t count =
          least(tuning::block + 1, to.item - first);  // One more shows whether the last run ends here.
      const int64_t* ids = ids_.read(first, count, buffer);
      find_changes(ids, count - 1, ids_.is_stream(), changes);
      if (count <= tuning::block) changes.places[changes.size++] = static_cast<uint16_t>(count - 1);
      bool descends = false;
      for (int64_t r = 0; r < changes.size; previous = runs.groups[r++]) {
        runs.groups[r] = ids[changes.places[r]];
        runs.bounds[r + 1] = first + changes.places[r] + 1;
        descends = either(descends, runs.groups[r] <= previous);
      }
      if (descends || previous >= to.group + (to.inside ? 1 : 0)) return false;
      runs.size = changes.size;
      sink(runs);
      runs.restart();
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
