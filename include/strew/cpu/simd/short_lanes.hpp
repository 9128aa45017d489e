// Loads and stores of a whole row that is shorter than a vector.
#pragma once

#include <cstring>

#include "../../core/rows.hpp"
#include "vector_lanes.hpp"

namespace strew::detail {
namespace STREW_DETAIL_CPU {

/// Moves a row of N / 2 to N columns as two pieces: its first N / 2 columns, and its last, which start at `column`.
/// Where they overlap, columns are computed twice. So no access needs a mask, or leaves the row.
template <class Isa, int N, class Position>
struct short_lanes;

#if STREW_DETAIL_SIMD

template <class Isa, int N, class Position>
struct short_lanes : vector_lanes<Isa, N, Position> {
  using piece = vector_lanes<Isa, N / 2, Position>;

  template <class T>
  STREW_DETAIL_INLINE static auto load(const T* row, int64_t column, int64_t /*stride*/) {
    const auto pieces = load_pieces<sizeof(T) * N / 2>(row, row + column);
    return vector_lanes<Isa, N, Position>::load(reinterpret_cast<const T*>(&pieces), 0, 1);
  }

  template <class T, class U>
  STREW_DETAIL_INLINE static void store(T* row, int64_t column, int64_t /*stride*/, const pack<U, N>& values) {
    piece::store(row, 0, 1, values.template slice<0, N / 2>());
    piece::store(row, column, 1, values.template slice<N / 2, N / 2>());
  }

  template <int Bits>
  STREW_DETAIL_INLINE static pack<float, N> load_codes(const uint8_t* row, int64_t column) {
    return piece::template load_codes<Bits>(row, 0).joined(piece::template load_codes<Bits>(row, column));
  }

 private:
  template <size_t Bytes>
  STREW_DETAIL_INLINE static auto load_pieces(const void* first, const void* last) {
    if constexpr (Bytes > 8) {
      return pack<int32_t, Bytes / 4>::load(first).joined(pack<int32_t, Bytes / 4>::load(last));
    } else {
      using word = signed_of_size<Bytes>;
      word words[2];
      std::memcpy(words, first, Bytes);
      std::memcpy(words + 1, last, Bytes);
      return pack<word, 2>{typename pack<word, 2>::vector{words[0], words[1]}};
    }
  }
};

#endif

/// The lanes for rows of up to N columns, and at least half as many. Two lanes are only needed for two columns.
template <class Isa, int N, class Position>
using lanes_up_to = std::conditional_t<(N > 2), short_lanes<Isa, N, Position>, vector_lanes<Isa, 2, Position>>;

/// The column at which a row's last load starts.
template <class Lanes>
STREW_DETAIL_ALWAYS_INLINE int64_t last_load(int64_t width) {
  return width - (spans_row<Lanes> ? Lanes::count / 2 : Lanes::count);
}

}  // namespace STREW_DETAIL_CPU

template <class Isa, int N, class Position>
inline constexpr bool spans_row<cpu::short_lanes<Isa, N, Position>> = true;

}  // namespace strew::detail
