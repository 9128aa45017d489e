// Lines groups up with the items' axes, and checks that their shapes agree.
#pragma once

#include "error.hpp"
#include "geometry.hpp"
#include "groups.hpp"
#include "options.hpp"

namespace strew::detail {

/// The number of items where only offsets or lengths are at hand, as in make_plan.
inline constexpr int64_t unknown_items = size_limit;

inline const char* argument_name(group_kind kind) {
  switch (kind) {
    case group_kind::offsets: return "offsets";
    case group_kind::starts: return "starts";
    case group_kind::lengths: return "lengths";
    default: return "index";
  }
}

/// Groups as a back end sees them.
struct grouping {
  group_kind kind;
  geometry ids;  // On the items' axes. Axes past its rank broadcast.
  int axis;      // The reduced one
  int64_t items;
  int64_t groups;
  int64_t size;  // Of by_size
  bool skip_out_of_range;
  std::optional<int64_t> padding = std::nullopt;  // An id that drops its item, and is never an error
  /// Set if the padding is one of the unsigned ids that all read as INT64_MAX. Only its bits tell it from the others.
  std::optional<int64_t> padding_bits = std::nullopt;
  const char* name = argument_name(kind);

  /// Whether the grouping differs from one place to the next along another axis than the reduced one.
  bool varies_along(int k) const { return k != axis && ids.varies_along(k); }

  /// How many distinct lines of ids run along the reduced axis.
  int64_t lines() const {
    int64_t count = 1;
    for (int k = 0; k < ids.rank; ++k) {
      if (varies_along(k) || (k != axis && ids.extent[k] == 0)) count *= ids.extent[k];
    }
    return count;
  }

  /// Where a line starts, in an array with the given strides.
  int64_t line_offset(int64_t line, const int64_t* strides) const {
    int64_t offset = 0;
    for (int k = ids.rank - 1; k >= 0; --k) {
      if (!varies_along(k)) continue;
      offset += line % ids.extent[k] * strides[k];
      line /= ids.extent[k];
    }
    return offset;
  }

  /// The geometry of an array that holds `length` entries for each line, one line after another.
  geometry packed_lines(int64_t length) const {
    geometry packed = ids;
    packed.extent[axis] = length;
    packed.stride[axis] = 1;
    int64_t step = length;
    for (int k = ids.rank - 1; k >= 0; --k) {
      if (k == axis) continue;
      packed.stride[k] = varies_along(k) ? step : 0;
      if (varies_along(k)) step = capped_product(step, ids.extent[k]);
    }
    return packed;
  }

  /// The row-major position of an entry, as index_error reports it.
  int64_t position(int64_t line, int64_t entry) const {
    geometry dense = ids;
    dense.make_row_major();
    return line_offset(line, dense.stride) + entry * dense.stride[axis];
  }
};

inline int resolve_axis(int64_t dim, int rank) {
  if (dim < -rank || dim >= rank) {
    fail<shape_error>({"dim is ", dim, ", but must be in [", -rank, ", ", rank, ") for rank ", rank});
  }
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

inline int reduced_axis(const group_spec& spec, const settings& asked, int rank) {
  const char* name = argument_name(spec.kind);
  if (spec.shape.rank > rank) {
    fail<shape_error>({name, " has rank ", spec.shape.rank, ", which is more than the items' rank ", rank});
  }
  const int axis = resolve_axis(asked.dim.value_or(spec.dim.value_or(spec.shape.rank - 1)), rank);
  if (spec.shape.rank == 1) return axis;
  if (axis >= spec.shape.rank) fail<shape_error>({"dim is axis ", axis, ", but ", name, " has rank ", spec.shape.rank});
  if (spec.dim && axis != *spec.dim)
    fail<shape_error>({"dim is axis ", axis, ", but the plan groups axis ", *spec.dim});
  return axis;
}

inline void check_entry_count(const grouping& grouped) {
  if (grouped.kind == group_kind::size) {
    if (capped_product(grouped.size, grouped.groups) == grouped.items && grouped.items < size_limit) return;
    fail<shape_error>(
        {"by_size: ", grouped.groups, " groups of ", grouped.size, " do not make ", grouped.items, " items"});
  }
  const int64_t entries = grouped.ids.extent[grouped.axis];
  const bool per_item = is_per_item(grouped.kind);
  const int64_t count = per_item ? grouped.items : grouped.groups;
  const int64_t needed = count + (grouped.kind == group_kind::offsets ? 1 : 0);
  if (entries != needed) {
    fail<shape_error>({argument_name(grouped.kind), " has ", entries, " entries along the reduced axis, but ", count,
                       per_item ? " items need " : " groups need ", needed});
  }
}

/// The number of items, for the kinds of groups that tell it without being read.
inline std::optional<int64_t> stated_item_count(const group_spec& spec, int axis, int64_t groups) {
  if (spec.kind == group_kind::size) return capped_product(spec.size, groups);
  if (!is_per_item(spec.kind)) return std::nullopt;
  return spec.shape.extent[spec.shape.rank == 1 ? 0 : axis];
}

/// For a call on items of the given shape that fall into `groups` groups along `axis`.
inline grouping make_grouping(const group_spec& spec, const settings& asked, const geometry& items, int axis,
                              int64_t groups) {
  grouping grouped{spec.kind,    spec.shape,       axis, items.extent[axis], groups, spec.size, asked.skip_out_of_range,
                   spec.padding, spec.padding_bits};
  if (spec.shape.rank == 1) {
    grouped.ids.rank = axis + 1;
    for (int k = 0; k <= axis; ++k) {
      grouped.ids.extent[k] = k == axis ? spec.shape.extent[0] : 1;
      grouped.ids.stride[k] = k == axis ? spec.shape.stride[0] : 0;
    }
  }
  for (int k = 0; k < grouped.ids.rank; ++k) {
    if (k != axis && grouped.ids.extent[k] != 1 && grouped.ids.extent[k] != items.extent[k]) {
      fail<shape_error>({argument_name(spec.kind), " has shape ", to_text(spec.shape), " and the items ",
                         to_text(items), ": its extent along axis ", k, " must be 1 or ", items.extent[k]});
    }
  }
  if (spec.count && *spec.count != groups) {
    fail<shape_error>(
        {"there are ", *spec.count, " groups, but the array with a row for each has ", groups, " along axis ", axis});
  }
  check_entry_count(grouped);
  return grouped;
}

/// For a call that has groups but no items. An index must come with its count.
inline grouping standalone_grouping(const group_spec& spec, const settings& asked) {
  const int axis = spec.shape.rank == 1 ? 0 : resolve_axis(asked.dim.value_or(-1), spec.shape.rank);
  const int64_t entries = spec.shape.extent[axis];
  grouping grouped{spec.kind,    spec.shape,       axis, unknown_items, entries, spec.size, asked.skip_out_of_range,
                   spec.padding, spec.padding_bits};
  if (spec.kind == group_kind::offsets) grouped.groups = greatest<int64_t>(entries - 1, 0);
  if (spec.kind == group_kind::size || is_per_item(spec.kind)) {
    if (!spec.count) fail<shape_error>({"the number of groups is needed here: state it, as in by_size(k, m)"});
    grouped.groups = *spec.count;
    grouped.items = is_per_item(spec.kind) ? entries : capped_product(spec.size, grouped.groups);
  }
  check_entry_count(grouped);
  return grouped;
}

/// How a plan describes itself: with the shape that its groups had, and strides that count its lines.
inline group_spec plan_spec(const grouping& grouped, const settings& asked) {
  geometry shape = grouped.packed_lines(1);
  shape.extent[grouped.axis] = grouped.ids.extent[grouped.axis];
  return {grouped.kind, shape, grouped.groups, shape.rank == 1 ? asked.dim : std::optional<int64_t>(grouped.axis),
          grouped.size};
}

}  // namespace strew::detail
