// The tables of a gather's kernels, by its types, its width and its strides. The first row that suits a call wins.
//
// Rows of a few loads have kernels of their own, since the loops around them would cost as much as their work.
#pragma once

#include "../base/variants.hpp"
#include "../items/speculation.hpp"
#include "../simd/verbatim_lanes.hpp"
#include "gather_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table, class Out>
inline constexpr bool is_plain_copy = false;
template <class T>
inline constexpr bool is_plain_copy<strided_batches<const T*>, strided_batches<T*>> = std::is_trivially_copyable_v<T>;

template <bool IsCompiled, class Isa, class Kernel>
inline constexpr gather_function gather_if = entry_if<IsCompiled, Isa, Kernel, gather_function>;

/// The variants for values that are only copied.
template <class Call>
class copy_table {
  static constexpr int value_bytes = sizeof(Call::fallback);
  using avx512 = verbatim_lanes<greatest(avx512_isa::vector_bytes / value_bytes, 1)>;
  using avx2 = verbatim_lanes<greatest(avx2_isa::vector_bytes / value_bytes, 1)>;
  using baseline = verbatim_lanes<greatest(baseline_isa::vector_bytes / value_bytes, 1)>;
  static constexpr int in_8 = greatest(8 / value_bytes, 1);  // The values in so many bytes
  static constexpr int in_16 = baseline::count;
  static constexpr bool x86 = STREW_DETAIL_AVX2 != 0;

  template <bool IsCompiled, class Isa, class Lanes, int Loads = 0>
  static constexpr gather_function by_rows = gather_if<IsCompiled, Isa, gather_rows<Call, Lanes, Loads>>;
  template <bool IsCompiled, int Piece, class Isa = baseline_isa>
  static constexpr gather_function in_pieces = gather_if<IsCompiled, Isa, copy_short_rows<Call, Piece>>;

 public:
  // clang-format off
  static constexpr variant<gather_function> rows[] = {
    {"copy 1 column",          width_is(1),                           in_pieces<true, 1>},
    {"copy 8 to 16 bytes",     width_in(in_8, 2 * in_8),              in_pieces<(in_8 > 1), in_8>},
    {"copy 16 to 32 bytes",    width_in(in_16, 2 * in_16),            in_pieces<(in_16 > 1), in_16>},
    {"copy 5 to 7 words",      width_in(5, 7) & on_avx2,              in_pieces<x86 && value_bytes == 8, 4, avx2_isa>},
    {"copy 64 bytes, AVX-512", width_is(avx512::count) & on_avx512,   by_rows<x86, avx512_isa, avx512, 1>},
    {"copy rows, AVX-512",     width_from(avx512::count) & on_avx512, by_rows<x86, avx512_isa, avx512>},
    {"copy 64 bytes, AVX2",    width_is(2 * avx2::count) & on_avx2,   by_rows<x86, avx2_isa, avx2, 2>},
    {"copy rows, AVX2",        width_from(avx2::count) & on_avx2,     by_rows<x86, avx2_isa, avx2>},
    {"copy rows",              width_from(baseline::count),           by_rows<true, baseline_isa, baseline>},
    {"copy scalars",           any_call,                              by_rows<true, baseline_isa, one_lane<>>},
  };
  // clang-format on
};

/// The variants for values that are computed or converted, in vectors if their types have them.
template <class Call, bool OneAtATime, class Isa, bool HasVectors>
class gather_table {
  using value = typename Call::table_type::value_type;
  static constexpr int n = greatest(Isa::vector_bytes / greatest<int>(sizeof(value), 4), 1);
  using wide = vector_lanes<avx512_isa, 2 * n, int32_t>;
  using full = vector_lanes<Isa, n, int32_t>;
  using short_full = short_lanes<Isa, n, int32_t>;
  using short_half = lanes_up_to<Isa, n / 2, int32_t>;

  static constexpr bool tuned = HasVectors && is_tuned<Isa>;
  static constexpr bool halves = HasVectors && Isa::vector_bytes > 16;
  static constexpr bool short_fulls = tuned && n > 2;
  static constexpr bool joins = HasVectors && !OneAtATime;  // Whether several narrow rows may share a vector
  // A table that computes its values is bound by its instructions.
  static constexpr bool costly = halves && Call::table_type::is_elementwise && std::is_same_v<value, float>;

  template <class RowIsa, bool InVectors>
  using entry = entry_isa<RowIsa, typename Call::table_type, InVectors>;
  template <bool IsCompiled, class RowIsa, class Lanes, int Loads = 0>
  static constexpr gather_function by_rows =
      gather_if<IsCompiled, entry<RowIsa, !std::is_same_v<Lanes, one_lane<>>>, gather_rows<Call, Lanes, Loads>>;
  template <bool IsCompiled, int Width>
  static constexpr gather_function joined =
      gather_if<IsCompiled, entry<Isa, (Width > 1)>, gather_narrow<Call, Isa, n, Width>>;
  static constexpr gather_function narrow = joins ? joined<joins, 1> : by_rows<!joins, Isa, one_lane<>>;

 public:
  // clang-format off
  static constexpr variant<gather_function> rows[] = {
    {"gather 1 vector, AVX-512", width_is(2 * n) & on_avx512,   by_rows<costly, avx512_isa, wide, 1>},
    {"gather vectors, AVX-512",  width_from(2 * n) & on_avx512, by_rows<costly, avx512_isa, wide>},
    {"gather 2 vectors",         width_is(2 * n),               by_rows<tuned, Isa, full, 2>},
    {"gather vectors",           width_from(n),                 by_rows<tuned, Isa, full>},
    {"gather 2 rows a vector",   width_in(2, n / 2),            joined<halves && joins, n / 2>},
    {"gather half a vector",     width_in(2, n / 2),            by_rows<halves && !joins, Isa, short_half, 1>},
    {"gather under a vector",    width_in(n / 2, n),            by_rows<short_fulls, Isa, short_full, 1>},
    {"gather narrow rows",       any_call,                      narrow},
  };
  // clang-format on
};

/// The kernel of a gather. With `OneAtATime`, a row is written before the next is read.
template <bool OneAtATime = false, class Table, class Out>
gather_function select_gather(const gather_call<Table, Out>& call) {
  using call_type = gather_call<Table, Out>;
  const bool is_adjacent = suits_vectors(call.table, call.width) && has_unit_columns(call.out, call.width);
  const call_shape shape{call.width, is_adjacent ? adjacent_columns : 0U};
  if constexpr (is_plain_copy<Table, Out>) {
    return select_from<copy_table<call_type>>(shape);
  } else if constexpr (STREW_DETAIL_SIMD != 0 && moves_in_vectors<Table> && moves_in_vectors<Out>) {
    return with_best_isa(
        [&](auto isa) { return select_from<gather_table<call_type, OneAtATime, decltype(isa), true>>(shape); });
  } else {
    return select_from<gather_table<call_type, false, baseline_isa, false>>(shape);
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
