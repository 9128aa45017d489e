// Lines groups up with the items' axes, and checks that their shapes agree.
#pragma once

#include "axis_order.hpp"
#include "error.hpp"
#include "geometry.hpp"
#include "groups.hpp"
#include "options.hpp"

namespace strew::detail {

/// The number of items where only offsets or lengths are at hand, as in make_plan.
inline constexpr int64_t unknown_items = size_limit;

/// What messages call the array that states groups of this kind.
inline const char* argument_name(group_kind kind) {
  switch (kind) {
    case group_kind::offsets: return "offsets";
    case group_kind::starts: return "starts";
    case group_kind::lengths: return "lengths";
    default: return "index";
  }
}

/// Groups whose shape has been checked against the items', as a back end sees them.
///
/// A line is one run of ids, offsets or lengths along the reduced axis. An index of rank 1 has one line.
struct grouping {
  group_kind kind;
  geometry ids;  // On the items' axes. Axes past its rank broadcast.
  int axis;      // The reduced one
  int64_t items;
  int64_t groups;
  int64_t size;  // Of by_size
  bool skip_out_of_range;
  padding_id padding = {};
  const char* name = argument_name(kind);
  axis_order order = {};  // Of the items' axes, for all steps of the call
  int64_t batch = 0;      // In a call with many tables, the groups of each feature

  /// Whether the grouping differs from one place to the next along another axis than the reduced one.
  bool varies_along(int k) const { return k != axis && ids.varies_along(k); }

  /// How many distinct lines of ids run along the reduced axis.
  int64_t lines() const;

  /// Where a line starts, in an array with the given strides.
  int64_t line_offset(int64_t line, const int64_t* strides) const;

  /// The geometry of an array that holds `length` entries for each line, one line after another.
  geometry packed_lines(int64_t length) const;

  /// The row-major position of an entry, as index_error reports it.
  int64_t position(int64_t line, int64_t entry) const;
};

/// The axis that `dim` names, where a negative one counts from the end. Throws if there is none.
int resolve_axis(int64_t dim, int rank);

/// The reduced axis of items of the given rank: that of the options, or else of the plan, or else the groups' last.
int reduced_axis(const group_spec& spec, const settings& asked, int rank);

/// The number of items, for the kinds of groups that tell it without being read.
std::optional<int64_t> stated_item_count(const group_spec& spec, int axis, int64_t groups);

/// The grouping of items of the given shape into `groups` groups along `axis`. Throws if the shapes disagree.
grouping make_grouping(const group_spec& spec, const settings& asked, const geometry& items, int axis, int64_t groups);

/// The grouping of a call that has no items, such as make_plan. An index must come with its number of groups.
grouping standalone_grouping(const group_spec& spec, const settings& asked);

/// The group_spec of a plan: the shape that its groups had, with strides that count its lines.
group_spec plan_spec(const grouping& grouped, const settings& asked);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "grouping.inl"
#endif
