// Sorts the look-ups of many tables by row, so that each row's are a run.
//
// Each distinct table is a section, and is sorted by itself: a small one by one thread and in its cache, and one with a
// large share of the look-ups by all threads.
#pragma once

#include "feature_bags.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// A look-up has a place, in the section of its table. The caller fills in the key at each place, and then sorts.
class row_runs {
 public:
  row_runs(const table_list& tables, const section_list& features, scratch_pile& memory);

  /// The place of a feature's look-up, less its number among all look-ups.
  int64_t shift(int64_t feature) const { return shifts_[feature]; }

  int64_t size() const { return sections_[sections_.size].first_item; }

  /// At each place, the row that is looked up, or the number of rows if the look-up is dropped.
  int64_t* keys() const { return keys_; }

  /// Returns the offsets of the runs, with the order of the places.
  id_lines sort(const host_context& context) const;

  /// After sort(), each has a group for each row that is looked up.
  const section_list& sections() const { return sections_; }

  /// The first feature that has the table of a section.
  int64_t feature_of(int64_t section) const { return owners_[section]; }

  /// The row of each group of a section.
  const int64_t* rows_of(int64_t section) const { return rows_ + sections_[section].first_group; }

 private:
  int64_t size_of(int64_t section) const { return sections_[section + 1].first_item - sections_[section].first_item; }

  /// With an arena that only measures, it does nothing else.
  void sort_section(int64_t k, const team& threads, arena& memory, bool only_measures) const;

  const table_list& tables_;
  section_list sections_;
  int64_t* owners_;
  int64_t* shifts_;
  int64_t* keys_;
  int64_t* order_;
  int64_t* offsets_;
  int64_t* rows_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "row_runs.inl"
#endif
