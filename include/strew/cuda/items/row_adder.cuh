// The loops of row_sum. One thread adds up a row, from left to right, so the size of its loads cannot change a bit.
//
// Where all of a call's columns share a sum, it is part of the look-up. The lanes of a team then take an item each, and
// share the results (item_loader.cuh).
#pragma once

#include "../../items/row_sum.hpp"
#include "read.cuh"

namespace strew::detail {

template <class Slices>
struct thread_adder::loops {
  template <class Lanes, class T>
  STREW_DETAIL_DEVICE static typename Lanes::template of<T> sums(const Slices& slices, int64_t terms, bool has_packs,
                                                                 lookup at, int64_t column) {
    if constexpr (std::is_same_v<Lanes, one_lane<>>) {
      return sum<T>(skip_slices<>{column}(slices), terms, has_packs, at);
    } else {
      gpu::pack<T, Lanes::count> found(T{});
#pragma unroll 1
      for (int k = 0; k < Lanes::count; ++k) {
        gpu::shift_down(found.at);
        found.at[Lanes::count - 1] = sum<T>(skip_slices<>{column + k}(slices), terms, has_packs, at);
      }
      return found;
    }
  }

 private:
  template <class T, class Rows>
  STREW_DETAIL_DEVICE static T sum(const Rows& rows, int64_t terms, [[maybe_unused]] bool has_packs, lookup at) {
    bool is_present = true;
    const gpu::row_ref_t<Rows> ref = rows.look_up(at, is_present);
    if constexpr (Rows::pack_columns > 1) {
      if (has_packs) return add_up<T, Rows::pack_columns>(rows, ref, terms);
    }
    return add_up<T, 1>(rows, ref, terms);
  }

  /// A long row goes in pieces, whose totals are added in double.
  template <class T, int N, class Rows>
  STREW_DETAIL_DEVICE static T add_up(const Rows& rows, const gpu::row_ref_t<Rows>& ref, int64_t terms) {
    long_sum_t<T> earlier{};
#pragma unroll 1
    for (int64_t first = 0; first < terms; first += gpu::inner_piece_terms) {
      const int count = static_cast<int>(least<int64_t>(terms - first, gpu::inner_piece_terms));
      T total{};
#pragma unroll(N > 1 ? gpu::staged_blocks : 1)
      for (int column = 0; column < count; column += N) {
        const auto values = gpu::values_of<N>(rows, ref, gpu::load_columns<N>(rows, ref, first + column));
#pragma unroll
        for (int k = 0; k < N; ++k) total = add(total, cast<T>(values.at[k]));
      }
      if (terms <= gpu::inner_piece_terms) return total;
      earlier = add(earlier, cast<long_sum_t<T>>(total));
    }
    return cast<T>(earlier);
  }
};

}  // namespace strew::detail
