// Weight sets: batches that differ only in their weights, as the t results of weighted_scatter do. A thread of the wide
// kernel, or a warp of the narrow one, keeps states for a bundle of several sets, and reads each row once for them all.
#pragma once

#include "../../core/backend.hpp"
#include "../items/read.cuh"

namespace strew::detail::gpu {

struct set_bundle {
  int64_t batch;  // That of its first set
  int sets;
};

/// How a call's weight sets, which lie along the outermost batch axis, are cut into bundles.
struct set_bundles {
  int64_t sets;
  int64_t set_batches;  // The batches in one set
  batch_index step;     // From a set to the next
  int size;             // Of all bundles but the last
  int64_t batches;      // With a bundle counted as one

  /// The bundle that one of those batches stands for.
  STREW_DETAIL_DEVICE set_bundle operator[](int64_t batch) const {
    if (size == 1) return {batch, 1};
    const int64_t bundle = batch / set_batches;
    return {batch + bundle * (size - 1) * set_batches, static_cast<int>(least<int64_t>(sets - bundle * size, size))};
  }
};

inline set_bundles bundle_weight_sets(const layout& merged, int64_t sets, int most) {
  set_bundles bundles{sets, merged.batches / sets, {merged.batch_rank, {}}, 1, merged.batches};
  if (sets == 1) return bundles;
  bundles.step.at[merged.batch_rank - 1] = 1;
  bundles.size = most;
  bundles.batches = bundles.set_batches * divide_up(sets, most);
  return bundles;
}

/// The number of weight sets that share the rows and the groups, or 1.
template <class Items>
int64_t count_weight_sets(const problem& /*call*/, const Items& /*items*/) {
  return 1;
}

template <class Items, class Weights, bool KeepsWeight, std::enable_if_t<is_stored<Weights>, int> = 0>
int64_t count_weight_sets(const problem& call, const weighted_items<Items, Weights, KeepsWeight>& items) {
  const layout& merged = call.merged;
  if (merged.batch_rank == 0) return 1;
  const int axis = merged.batch_axis[merged.batch_rank - 1];
  if (axis == items.shape.rank - 1) return 1;
  argument_list inner;
  items.child().list_inputs(inner);
  bool shares = ((merged.weight_axes & ~inner.weight_axes) >> axis & 1U) != 0 && !call.grouped.varies_along(axis);
  for (size_t k = 0; k < inner.with_columns_size; ++k) shares = shares && !inner.with_columns[k]->varies_along(axis);
  return shares ? merged.batch_extent[merged.batch_rank - 1] : 1;
}

/// Splits items into rows and their outermost weights, one for each of up to `Sets` sets. This form has no stored ones.
template <class Items, int Sets>
struct weight_set_source {
  using rows_type = Items;
  static constexpr int most_weight_sets = 1;
  struct weights {};

  Items rows;

  template <class AllItems>
  STREW_DETAIL_DEVICE weight_set_source(const AllItems& all, const batch_index& batch, const set_bundles& /*bundles*/,
                                        int /*count*/)
      : rows(all[batch]) {}

  STREW_DETAIL_DEVICE weights weights_of(int64_t /*item*/) const { return {}; }

  template <class Values, class Loader>
  STREW_DETAIL_DEVICE static Values weighted_by_set(const Values& values, const Loader& /*loader*/, int /*s*/,
                                                    int /*set*/) {
    return values;
  }
};

template <class Items, class Array, class T, bool KeepsWeight, int Sets>
struct weight_set_source<weighted_rows<Items, item_entries<Array, entry_kind::weights>, T, KeepsWeight>, Sets> {
  using rows_type = Items;
  using weights_type = item_entries<Array, entry_kind::weights>;
  using node = weighted_rows<Items, weights_type, T, KeepsWeight>;
  static constexpr int most_weight_sets = static_cast<int>(greatest<size_t>(most_weight_bytes / sizeof(T), 1));
  struct weights {
    T at[Sets];
  };

  Items rows;
  weights_type line;
  int64_t set_stride;
  int sets;

  template <class AllItems>
  STREW_DETAIL_DEVICE weight_set_source(const AllItems& all, const batch_index& batch, const set_bundles& bundles,
                                        int count)
      : rows(all.child()[batch]),
        line(all.weights()[batch]),
        set_stride(all.weights().array.strides.offset(bundles.step)),
        sets(count) {}

  STREW_DETAIL_DEVICE weights weights_of(int64_t item) const {
    weights found{};
    found.at[0] = cast<T>(line[item]);
#pragma unroll
    for (int p = 1; p < Sets; ++p) {
      if (p < sets) found.at[p] = later_weight_of(item, p);
    }
    return found;
  }

  /// The item's weight in a set after the first. It can be read by plain strides, since weight sets are never folded.
  STREW_DETAIL_DEVICE T later_weight_of(int64_t item, int set) const {
    return cast<T>(line.array[item].first[set * set_stride]);
  }

  /// Multiplies the values of the loader's staged item s by its weight in one set. The whole team must take part.
  template <class Item, int N, class Loader>
  STREW_DETAIL_DEVICE static auto weighted_by_set(const pack<Item, N>& values, const Loader& loader, int s, int set) {
    return node::template weigh<node_lanes<N>>(values, loader.weight(s, set));
  }
};

template <class Items>
inline constexpr int most_weight_sets = weight_set_source<in_batch_t<Items>, 1>::most_weight_sets;

/// Whether items are cut into runs and chunks that leave room for weight sets. So are weights that a graph looks up,
/// which gives them the bits of a stored copy.
template <class Items>
inline constexpr bool is_cut_for_sets = most_weight_sets<Items> > 1;
template <class Items, class Weights, class T, bool KeepsWeight>
inline constexpr bool is_cut_for_sets<weighted_rows<Items, Weights, T, KeepsWeight>> =
    are_edge_weights<Weights>&& most_weight_bytes / sizeof(T) > 1;

template <class Iterator>
STREW_DETAIL_DEVICE void move_by_sets(strided_rows<Iterator>& rows, int sets, int64_t stride) {
  rows.first = detail::advanced(rows.first, sets * stride);
}

template <class Iterator>
STREW_DETAIL_DEVICE void move_by_sets(count_rows<Iterator>& rows, int sets, int64_t stride) {
  rows.first = detail::advanced(rows.first, sets * stride);
  if (sets > 0 && stride == 0) rows.is_written = false;
}

template <class Rows, class All, size_t... I>
STREW_DETAIL_DEVICE Rows moved_by_sets(Rows out, const All& all, const set_bundles& bundles, int set,
                                       std::index_sequence<I...> /*outputs*/) {
  (gpu::move_by_sets(detail::at<I>(out.outputs), set, detail::at<I>(all.outputs).strides.offset(bundles.step)), ...);
  return out;
}

/// Returns the writer of a set, given `out`, that of the first in its bundle. `all` has no batch picked.
template <int Sets, class Rows, class All>
STREW_DETAIL_DEVICE Rows writer_of_set(const Rows& out, const All& all, const set_bundles& bundles, int set) {
  if constexpr (Sets == 1) {
    return out;
  } else {
    return gpu::moved_by_sets(out, all, bundles, set, typename All::each_output{});
  }
}

}  // namespace strew::detail::gpu
