// Batches that differ only in their weights, as the t results of weighted_scatter do: planes. A thread of the wide
// kernel, or a warp of the narrow one, keeps states for several, and reads each row once for them all.
#pragma once

#include "../../core/backend.hpp"
#include "../items/readers.cuh"

namespace strew::detail::gpu {

struct plane_set {
  int64_t batch;  // That of its first plane
  int planes;
};

/// Planes lie along the outermost batch axis, and are taken in sets.
struct plane_sets {
  int64_t planes;
  int64_t plane_batches;  // The batches in one plane
  batch_index step;       // From a plane to the next
  int size;               // Of all sets but the last
  int64_t batches;        // With a set counted as one

  /// Takes one of those batches.
  STREW_DETAIL_DEVICE plane_set operator[](int64_t batch) const {
    if (size == 1) return {batch, 1};
    const int64_t set = batch / plane_batches;
    return {batch + set * (size - 1) * plane_batches, static_cast<int>(least<int64_t>(planes - set * size, size))};
  }
};

inline plane_sets make_plane_sets(const layout& merged, int64_t planes, int most) {
  plane_sets sets{planes, merged.batches / planes, {merged.batch_rank, {}}, 1, merged.batches};
  if (planes == 1) return sets;
  sets.step.at[merged.batch_rank - 1] = 1;
  sets.size = most;
  sets.batches = sets.plane_batches * divide_up(planes, most);
  return sets;
}

template <class Items>
int64_t count_planes(const problem& /*task*/, const Items& /*items*/) {
  return 1;
}

template <class Items, class Weights, bool KeepsWeight>
int64_t count_planes(const problem& task, const weighted_items<Items, Weights, KeepsWeight>& items) {
  const layout& merged = task.merged;
  if (merged.batch_rank == 0) return 1;
  const int axis = merged.batch_axis[merged.batch_rank - 1];
  if (axis == items.shape.rank - 1) return 1;  // A quantised table varies along it, but does not list its columns.
  argument_list inner;
  items.items.list_inputs(inner);
  bool shares = ((merged.weight_axes & ~inner.weight_axes) >> axis & 1U) != 0 && !task.grouped.varies_along(axis);
  for (size_t k = 0; k < inner.with_columns_size; ++k) shares = shares && !inner.with_columns[k]->varies_along(axis);
  return shares ? merged.batch_extent[merged.batch_rank - 1] : 1;
}

/// Parts items into rows and their outermost weights, one for each of up to `Planes` planes. These have none.
template <class Items, int Planes>
struct plane_source {
  using rows_type = Items;
  static constexpr int most_planes = 1;
  struct weights {};

  Items rows;

  template <class AllItems>
  STREW_DETAIL_DEVICE plane_source(const AllItems& all, const batch_index& batch, const plane_sets& /*sets*/,
                                   int /*count*/)
      : rows(all[batch]) {}

  STREW_DETAIL_DEVICE weights weights_of(int64_t /*item*/) const { return {}; }

  template <class Values, class Feed>
  STREW_DETAIL_DEVICE static Values in_plane(const Values& values, const Feed& /*feed*/, int /*s*/, int /*plane*/) {
    return values;
  }
};

template <class Items, class Weights, class T, bool KeepsWeight, int Planes>
struct plane_source<weighted_rows<Items, Weights, T, KeepsWeight>, Planes> {
  using rows_type = Items;
  using value_type = typename weighted_rows<Items, Weights, T, KeepsWeight>::value_type;
  static constexpr int most_planes = static_cast<int>(greatest<size_t>(most_weight_bytes / sizeof(T), 1));
  struct weights {
    T at[Planes];
  };

  Items rows;
  Weights line;
  int64_t plane_stride;
  int planes;

  template <class AllItems>
  STREW_DETAIL_DEVICE plane_source(const AllItems& all, const batch_index& batch, const plane_sets& sets, int count)
      : rows(all.items[batch]),
        line(all.weights[batch]),
        plane_stride(all.weights.values.strides.offset(sets.step)),
        planes(count) {}

  STREW_DETAIL_DEVICE weights weights_of(int64_t item) const {
    weights found{};
    found.at[0] = cast<T>(line[item]);
#pragma unroll
    for (int p = 1; p < Planes; ++p) {
      if (p < planes) found.at[p] = later_weight_of(item, p);
    }
    return found;
  }

  /// Weights with planes are never folded.
  STREW_DETAIL_DEVICE T later_weight_of(int64_t item, int plane) const {
    return cast<T>(line.values[item].first[plane * plane_stride]);
  }

  /// Of the feed's staged item s. The whole team must take part.
  template <class Values, class Feed>
  STREW_DETAIL_DEVICE static auto in_plane(const Values& values, const Feed& feed, int s, int plane) {
    return gpu::weigh<value_type>(values, feed.weight(s, plane));
  }
};

template <class Items>
inline constexpr int most_planes = plane_source<in_batch_t<Items>, 1>::most_planes;

template <class Iterator>
STREW_DETAIL_DEVICE void move_by_planes(strided_rows<Iterator>& rows, int planes, int64_t stride) {
  rows.first = detail::advanced(rows.first, planes * stride);
}

template <class Iterator>
STREW_DETAIL_DEVICE void move_by_planes(count_rows<Iterator>& rows, int planes, int64_t stride) {
  rows.first = detail::advanced(rows.first, planes * stride);
  if (planes > 0 && stride == 0) rows.is_written = false;
}

template <class Rows, class All, size_t... I>
STREW_DETAIL_DEVICE Rows moved_by_planes(Rows out, const All& all, const plane_sets& sets, int plane,
                                         std::index_sequence<I...> /*outputs*/) {
  (gpu::move_by_planes(detail::at<I>(out.outputs), plane, detail::at<I>(all.outputs).strides.offset(sets.step)), ...);
  return out;
}

/// The writer of a plane, from that of the first in its set. `all` has no batch picked.
template <int Planes, class Rows, class All>
STREW_DETAIL_DEVICE Rows writer_of_plane(const Rows& out, const All& all, const plane_sets& sets, int plane) {
  if constexpr (Planes == 1) {
    return out;
  } else {
    return gpu::moved_by_planes(out, all, sets, plane, typename All::each_output{});
  }
}

}  // namespace strew::detail::gpu
