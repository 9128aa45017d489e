// A sum of planes for the inner loops: each plane has its batch picked beforehand, in scratch, and not for every
// vector.
#pragma once

#include <new>

#include "../../items/plane_sum.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The planes of one batch. There is a first even if there are none, and it takes no scratch.
template <class Plane>
struct summed_planes {
  using value_type = typename Plane::value_type;

  Plane first;
  const Plane* later;
  int64_t planes;

  /// The sum of load(plane), as `Values`. Many planes go in pieces, whose sums are added in double.
  template <class Values, class Load>
  STREW_DETAIL_ALWAYS_INLINE Values add_up(const Load& load) const {
    if (planes == 0) return cast<Values>(0);
    auto total = cast<Values>(load(first));
    using long_values = with_lane_t<Values, long_sum_t<lane_t<Values>>>;
    auto earlier = cast<long_values>(0);
    for (int64_t k = 1; k < planes; ++k) {
      if (!STREW_DETAIL_LIKELY(k % tuning::inner_piece_terms != 0)) {
        earlier = add(earlier, cast<long_values>(total));
        total = cast<Values>(0);
      }
      total = add(total, cast<Values>(load(later[k - 1])));
    }
    if (STREW_DETAIL_LIKELY(planes <= tuning::inner_piece_terms)) return total;
    return cast<Values>(add(earlier, cast<long_values>(total)));
  }

  struct row {
    const summed_planes& all;
    lookup at;

    template <class Lanes>
    STREW_DETAIL_ALWAYS_INLINE auto load(int64_t column) const {
      return all.template add_up<typename Lanes::template of<value_type>>(
          [&](const Plane& plane) STREW_DETAIL_INLINE_LAMBDA { return plane[at].template load<Lanes>(column); });
    }
  };

  STREW_DETAIL_ALWAYS_INLINE bool has(lookup at) const { return first.has(at); }
  STREW_DETAIL_ALWAYS_INLINE row operator[](lookup at) const { return {*this, at}; }

  template <class F>
  STREW_DETAIL_ALWAYS_INLINE void locate(lookup at, const F& f) const {
    first.locate(at, f);
    for (int64_t k = 0; k < planes - 1; ++k) later[k].locate(at, f);
  }
};

template <class Table>
struct picked_planes : plane_sum_rows<Table> {
  using plane_type = decltype(std::declval<const plane_sum_rows<Table>&>().in_plane(0));

  const plane_type* picked;
  addressing of_batch;

  STREW_DETAIL_ALWAYS_INLINE summed_planes<plane_type> operator[](const batch_index& wanted) const {
    return {plane_sum_rows<Table>::operator[](wanted).in_plane(0), picked + of_batch.offset(wanted), this->planes};
  }
};

template <class Rows>
const Rows& pick_planes(const Rows& rows, const layout& /*merged*/, arena& /*memory*/) {
  return rows;
}

/// With an arena that only measures, the result must not be read.
template <class Table>
picked_planes<Table> pick_planes(const plane_sum_rows<Table>& rows, const layout& merged, arena& memory) {
  using plane_type = typename picked_planes<Table>::plane_type;
  const int64_t planes = greatest<int64_t>(rows.planes - 1, 0);
  auto* picked = memory.take<plane_type>(capped_product(merged.batches, planes));
  for (int64_t k = 0; picked != nullptr && k < merged.batches * planes; ++k)
    new (picked + k) plane_type(rows[merged.locate(k / planes)].in_plane(1 + k % planes));
  addressing of_batch{};
  for (int64_t k = 0, step = planes; k < merged.batch_rank; step *= merged.batch_extent[k++]) of_batch.batch[k] = step;
  return {rows, picked, of_batch};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
