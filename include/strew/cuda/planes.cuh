// Batches that differ only in their weights, as the t results of weighted_scatter do: planes. A thread of the wide
// kernel keeps states for several, and reads each row once for them all.
#pragma once

#include "../core/backend.hpp"
#include "readers.cuh"

namespace strew::detail::gpu {

/// Planes lie along the outermost batch axis. A thread takes a set of them.
struct plane_sets {
  int64_t planes;
  int64_t plane_batches;  // The batches in one plane
  batch_index step;       // From a plane to the next
};

inline plane_sets make_plane_sets(const layout& merged, bool shares_rows) {
  plane_sets sets{1, merged.batches, {merged.batch_rank, {}}};
  if (!shares_rows) return sets;
  sets.planes = merged.batch_extent[merged.batch_rank - 1];
  sets.plane_batches /= sets.planes;
  sets.step.at[merged.batch_rank - 1] = 1;
  return sets;
}

template <class Items>
bool planes_share_rows(const problem& /*task*/, const Items& /*items*/) {
  return false;
}

template <class Items, class Weights, bool KeepsWeight>
bool planes_share_rows(const problem& task, const weighted_items<Items, Weights, KeepsWeight>& items) {
  const layout& merged = task.merged;
  if (merged.batch_rank == 0) return false;
  const int axis = merged.batch_axis[merged.batch_rank - 1];
  argument_list inner;
  items.items.list_inputs(inner);
  bool shares = ((merged.weight_axes & ~inner.weight_axes) >> axis & 1U) != 0 && !task.how.varies_along(axis);
  for (size_t k = 0; k < inner.with_columns_size; ++k) shares = shares && !inner.with_columns[k]->varies_along(axis);
  return shares;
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
    weights found{{cast<T>(line[item])}};
#pragma unroll
    for (int p = 1; p < Planes; ++p) {  // Weights with planes are never folded.
      if (p < planes) found.at[p] = cast<T>(line.values[item].first[p * plane_stride]);
    }
    return found;
  }

  /// Of the feed's step s. The whole team must take part.
  template <class Values, class Feed>
  STREW_DETAIL_DEVICE static auto in_plane(const Values& values, const Feed& feed, int s, int plane) {
    return gpu::weigh<value_type>(values, feed.weight(s, plane));
  }
};

/// The writer of a plane, from that of the first in its set. `all` has no batch picked.
template <class Rows, class All, size_t... I>
STREW_DETAIL_DEVICE Rows writer_of_plane(Rows out, const All& all, const plane_sets& sets, int plane,
                                         std::index_sequence<I...> /*outputs*/) {
  ((detail::at<I>(out.outputs).first += plane * detail::at<I>(all.outputs).strides.offset(sets.step)), ...);
  return out;
}

}  // namespace strew::detail::gpu
