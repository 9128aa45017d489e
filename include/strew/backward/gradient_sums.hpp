// The steps that add up the terms of a gradient, over the items that share a row and the columns that share a value.
#pragma once

#include "../derivatives/row_gradient.hpp"
#include "../items/lanewise.hpp"
#include "../items/per_item.hpp"
#include "../reducers/writer.hpp"
#include "axis_sums.hpp"
#include "lookup_groups.hpp"

namespace strew::detail {

/// Placed items that are terms of a gradient. `shape` is that of all terms, to which the items may broadcast.
///
/// If they `AreWider`, the array that they belong to may broadcast along the columns. Knowing that it does not spares
/// compiling the sums over those.
template <class Items, bool AreWider>
struct gradient_terms {
  using value_type = compute_t<typename Items::value_type>;
  static constexpr bool are_wider = AreWider;

  Items items;
  geometry shape;

  template <bool Widens = false, class Others>
  gradient_terms<Others, AreWider || Widens> replaced_by(const Others& others) const {
    return {others, shape};
  }
};

template <class Items>
gradient_terms<Items, false> terms_of(const Items& items, const geometry& shape) {
  return {items, shape};
}

/// Where a sum goes.
template <class Array>
struct sum_target {
  Array array;
  const char* name = "scratch";
  bool adds = false;  // Whether the array holds earlier terms
};

/// The extent along an axis, which is 1 past the last.
inline int64_t extent_of(const geometry& shape, int axis) { return axis < shape.rank ? shape.extent[axis] : 1; }

/// The extents of `columns`, with `rows` along the axis.
inline geometry with_rows(const geometry& columns, int rank, int axis, int64_t rows) {
  geometry shape{rank, {}, {}};
  for (int k = 0; k < rank; ++k) shape.extent[k] = k == axis ? rows : extent_of(columns, k);
  return shape;
}

/// A dense array in scratch.
template <class T, class Steps>
array<T*> take_array(Steps& steps, geometry shape) {
  shape.make_row_major();
  return {steps.template take<T>(shape.size()), shape};
}

/// If it `MayScale`, the sums of look-ups heed scale_by_frequency().
template <class Steps, bool MayScale>
class gradient_sums {
 public:
  gradient_sums(Steps& steps, const settings& asked, int axis) : steps_(steps), asked_(asked), axis_(axis) {
    asked_.dim = axis;
    asked_.include_self = asked_.keep_empty = false;
  }

  Steps& steps() const { return steps_; }
  int axis() const { return axis_; }

  /// For an array that is read in step with the items, or has one row for all.
  template <bool MayAdd, class Items, bool AreWider, class Out>
  void of_rows(const gradient_terms<Items, AreWider>& terms, const sum_target<Out>& to) const {
    const int64_t items = terms.shape.extent[axis_];
    const auto groups = groups_of_rows(extent_of(to.array.shape, axis_), items);
    if constexpr (AreWider) {
      if (is_narrower(to.array.shape, terms.shape)) {
        return extent_of(to.array.shape, axis_) == items ? over_axes<MayAdd>(terms, to)
                                                         : items_first<MayAdd>(terms, groups, to);
      }
    }
    if constexpr (!Steps::on_device) {  // A CPU gathers faster than it reduces groups of one, but a batch at a time.
      if (!to.adds && same_extents(to.array.shape, terms.shape) &&
          problem_of(terms, groups, items, to.array, asked_).merged.batches == 1)
        return detail::copy_into(steps_, axis_, detail::per_item(terms.items), to.array, asked_.writing(to.name));
    }
    by_groups(terms, groups, to);
  }

  /// For a table. If it broadcasts, that sum comes first which leaves less to store.
  template <bool MayAdd, class Items, bool AreWider, class Groups, class Out>
  void of_lookups(const gradient_terms<Items, AreWider>& terms, const Groups& groups, const sum_target<Out>& to) const {
    if constexpr (AreWider) {
      const geometry& shape = terms.shape;
      if (is_narrower(to.array.shape, shape)) {
        const geometry narrow = with_rows(to.array.shape, shape.rank, axis_, shape.extent[axis_]);
        const geometry wide = with_rows(shape, shape.rank, axis_, to.array.shape.extent[axis_]);
        if (wide.size() < narrow.size()) return items_first<MayAdd>(terms, groups, to);
        return by_groups(stored_sums(terms, narrow), groups, to);
      }
    }
    by_groups(terms, groups, to);
  }

  /// Lists the rows that are looked up, and writes only theirs.
  template <class Terms, class Index, class Compact>
  void of_distinct_lookups(const Terms& terms, const row_groups<Index>& index, int64_t table_rows,
                           const Compact& gradient, const char* name) const {
    const auto reducer = reducer_for<Terms, plain_t<decltype(gradient.rows())>>();
    const problem call = problem_of(terms, index, table_rows, gradient.rows(), asked_.writing(name));
    const auto found = steps_.compact(call, terms.items, index.groups, gradient.ids(), gradient.row_count());
    steps_.reduce(checked_before({found.grouped, call.merged, call.asked}), terms.items, found.groups, reducer,
                  writer_of(reducer, gradient.rows(), call));
  }

  /// Sums over each axis along which the target broadcasts.
  template <bool MayAdd, class Terms, class Out>
  void over_axes(const Terms& terms, const sum_target<Out>& to) const {
    if constexpr (MayAdd) {
      if (to.adds) {
        const auto sums = stored_sums(terms, to.array.shape).items;
        using type = wider_t<typename Terms::value_type, typename Out::value_type>;
        const auto total = detail::lanewise<type>(sum_rule{}, detail::as_items(to.array, to.name), sums);
        return detail::copy_into(steps_, 0, total, to.array, to.name);
      }
    }
    detail::sum_over_axes(steps_, asked_.writing(to.name), axis_, terms.items, terms.shape, to.array);
  }

 private:
  bool is_narrower(const geometry& array, const geometry& terms) const {
    return !same_extents(with_rows(array, terms.rank, axis_, terms.extent[axis_]), terms);
  }

  template <class Terms>
  auto stored_sums(const Terms& terms, const geometry& shape) const {
    const auto sums = detail::take_array<typename Terms::value_type>(steps_, shape);
    detail::sum_over_axes(steps_, asked_.writing("scratch"), axis_, terms.items, terms.shape, sums);
    return detail::terms_of(detail::as_items(sums, "scratch"), sums.shape);
  }

  template <bool MayAdd, class Terms, class Groups, class Out>
  void items_first(const Terms& terms, const Groups& groups, const sum_target<Out>& to) const {
    using type = wider_t<typename Terms::value_type, typename Out::value_type>;
    const auto sums = detail::take_array<type>(
        steps_, with_rows(terms.shape, terms.shape.rank, axis_, extent_of(to.array.shape, axis_)));
    by_groups(terms, groups, sum_target<array<type*>>{sums});
    over_axes<MayAdd>(detail::terms_of(detail::as_items(sums, "scratch"), sums.shape), to);
  }

  template <class Terms, class Groups, class Out>
  void by_groups(const Terms& terms, const row_groups<Groups>& rows, const sum_target<Out>& to) const {
    settings asked = asked_.writing(to.name);
    asked.include_self = to.adds;
    const auto reducer = reducer_for<Terms, Out>();
    const problem call = problem_of(terms, rows, extent_of(to.array.shape, axis_), to.array, asked);
    steps_.reduce(call, terms.items, rows.groups, reducer, writer_of(reducer, to.array, call));
  }

  template <class Terms, class Out>
  auto reducer_for() const {
    using type = wider_t<typename Terms::value_type, typename Out::value_type>;
    if constexpr (MayScale) {
      return row_gradient_of<type>{{}, asked_.scale_by_frequency};
    } else {
      return sum_of<type>{};
    }
  }

  template <class Terms, class Groups, class Out>
  problem problem_of(const Terms& terms, const row_groups<Groups>& rows, int64_t count, const Out& out,
                     const settings& asked) const {
    grouping grouped = make_grouping(rows.spec, asked, terms.shape, axis_, count);
    grouped.name = rows.name;
    argument_list arguments;
    arguments.add_rows(detail::footprint_of(asked.out_name, out));
    detail::list_parts(terms.items, arguments);
    return merge_axes(terms.shape, grouped, asked, arguments);
  }

  template <class Reducer, class Out>
  static auto writer_of(const Reducer& /*reducer*/, const Out& out, const problem& call) {
    return detail::make_writer<Reducer>(detail::tuple_of(out), call.merged, call.asked, call.grouped.items);
  }

  Steps& steps_;
  settings asked_;
  int axis_;
};

}  // namespace strew::detail
