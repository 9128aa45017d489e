// Sorted groups as runs of items: where to cut them into tasks, and how to list the runs between two cuts.
//
// Cuts lie on the merge path of items and groups, so a hub and a stretch of empty groups both balance. Within a group
// they fall only a whole number of pieces from its start, so the order of additions does not depend on them.
//
// Nothing here trusts its input. A scan checks each entry that it reads against its two cuts, and returns false before
// it passes on anything that another task might touch.
#pragma once

#include "function_ref.hpp"
#include "id_table.hpp"
#include "prefetch.hpp"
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
    int64_t buffer[tuning::block];
    const bool is_stream = offsets_.is_stream();
    int64_t previous = runs.bounds[0] = from.item;
    for (int64_t first = from.group; first < to.group; first += tuning::block) {
      const int64_t count = least(tuning::block, to.group - first);
      const int64_t* ends = offsets_.read(first + 1, count, buffer);
      int64_t size = 0;
      bool descends = false;
      for (int64_t k = 0; k < count; previous = ends[k++]) {
        if (is_stream && k % ids_per_line == 0) prefetch_stream(ends + k);
        runs.groups[size] = first + k;
        runs.bounds[size + 1] = ends[k];
        size += ends[k] != previous ? 1 : 0;
        descends = either(descends, ends[k] < previous);
      }
      if (descends || previous > to.item) return false;
      runs.size = size;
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
    int64_t buffer[tuning::block + 1];
    int64_t previous = from.group - 1;
    runs.bounds[0] = from.item;
    for (int64_t first = from.item; first < to.item; first += tuning::block) {
      const int64_t count =
          least(tuning::block + 1, to.item - first);  // One more shows whether the last run ends here.
      const int64_t* ids = ids_.read(first, count, buffer);
      int64_t size = find_ends(ids, count, first, runs.bounds + 1);
      if (count <= tuning::block) runs.bounds[++size] = to.item;

      // Ids can be out of order only where they change.
      bool descends = false;
      for (int64_t r = 0; r < size; previous = runs.groups[r++]) {
        runs.groups[r] = ids[runs.bounds[r + 1] - 1 - first];
        descends = either(descends, runs.groups[r] <= previous);
      }
      if (descends || previous >= to.group + (to.inside ? 1 : 0)) return false;
      runs.size = size;
      sink(runs);
      runs.restart();
    }
    return true;
  }

 private:
  int64_t start_of(int64_t group, int64_t limit) const {
    return first_where(first_.item, limit, [&](int64_t i) { return ids_[i] >= group; });
  }

  /// Lists the positions at which the id changes, without a branch on that.
  int64_t find_ends(const int64_t* ids, int64_t count, int64_t first, int64_t* ends) const {
    const bool is_stream = ids_.is_stream();
    int64_t size = 0;
    const auto step = [&](int64_t i) {
      ends[size] = first + i;
      size += ids[i] != ids[i - 1] ? 1 : 0;
    };
    int64_t i = 1;
    for (; i + ids_per_line <= count; i += ids_per_line) {
      if (is_stream) prefetch_stream(ids + i);
      step(i), step(i + 1), step(i + 2), step(i + 3), step(i + 4), step(i + 5), step(i + 6), step(i + 7);
    }
    for (; i < count; ++i) step(i);
    return size;
  }

  id_line ids_;
  cut first_;
  cut last_;
  int64_t items_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
