// The tables of a gather's kernels, by its types, its width and its strides. The first row that suits a call wins.
//
// Rows of a few loads have kernels of their own, since the loops around them would cost as much as their work.
#pragma once

#include "../base/variants.hpp"
#include "../simd/verbatim_lanes.hpp"
#include "gather_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table, class Out>
inline constexpr bool is_plain_copy = false;
template <class T>
inline constexpr bool is_plain_copy<strided_batches<const T*>, strided_batches<T*>> = std::is_trivially_copyable_v<T>;

template <bool IsCompiled, class Isa, class Kernel>
inline constexpr gather_function gather_if = entry_if<IsCompiled, Isa, Kernel, gather_function>;

/// For values that are only copied. `w` is the width if the columns are adjacent, and else 0.
template <class Call>
gather_function select_copy(const Call& call, int64_t w) {
  constexpr int value_bytes = sizeof(call.fallback);
  using avx512 = verbatim_lanes<greatest(avx512_isa::vector_bytes / value_bytes, 1)>;
  using avx2 = verbatim_lanes<greatest(avx2_isa::vector_bytes / value_bytes, 1)>;
  using baseline = verbatim_lanes<greatest(baseline_isa::vector_bytes / value_bytes, 1)>;
  constexpr bool x86 = STREW_DETAIL_AVX2 != 0;
  const int64_t w256 = uses_avx2() ? w : 0;
  const int64_t w512 = uses_avx512() ? w256 : 0;

  // clang-format off
  return first_match<gather_function>({
    {"copy 1 column",           call.width == 1,          gather_if<true, baseline_isa, copy_column<Call>>},
    {"copy 64 bytes, AVX-512",  w512 == avx512::count,    gather_if<x86, avx512_isa, gather_rows<Call, avx512, 1>>},
    {"copy rows, AVX-512",      w512 >= avx512::count,    gather_if<x86, avx512_isa, gather_rows<Call, avx512>>},
    {"copy 64 bytes, AVX2",     w256 == 2 * avx2::count,  gather_if<x86, avx2_isa, gather_rows<Call, avx2, 2>>},
    {"copy rows, AVX2",         w256 >= avx2::count,      gather_if<x86, avx2_isa, gather_rows<Call, avx2>>},
    {"copy 16 bytes",           w == baseline::count,     gather_if<true, baseline_isa, gather_rows<Call, baseline, 1>>},
    {"copy rows",               w >= baseline::count,     gather_if<true, baseline_isa, gather_rows<Call, baseline>>},
    {"copy scalars",            true,                     gather_if<true, baseline_isa, gather_rows<Call, one_lane<>>>},
  });
  // clang-format on
}

/// For values that are computed or converted, in vectors if their types have them.
template <class Call, bool OneAtATime, class Isa, bool HasVectors>
gather_function select_computed(int64_t w) {
  using value = typename Call::table_type::value_type;
  constexpr int n = greatest(Isa::vector_bytes / greatest<int>(sizeof(value), 4), 1);
  using wide = vector_lanes<avx512_isa, 2 * n, int32_t>;
  using full = vector_lanes<Isa, n, int32_t>;
  using half = vector_lanes<Isa, n / 2, int32_t>;
  constexpr bool tuned = HasVectors && is_tuned<Isa>;
  constexpr bool halves = HasVectors && Isa::vector_bytes > 16;
  // A table that computes its values is bound by its instructions.
  constexpr bool costly = halves && Call::table_type::is_elementwise && std::is_same_v<value, float>;
  constexpr bool joins = HasVectors && !OneAtATime;  // Whether several narrow rows may share a vector
  const int64_t w512 = uses_avx512() ? w : 0;

  // clang-format off
  return first_match<gather_function>({
    {"gather 1 vector, AVX-512",  w512 == 2 * n,  gather_if<costly, avx512_isa, gather_rows<Call, wide, 1>>},
    {"gather vectors, AVX-512",   w512 >= 2 * n,  gather_if<costly, avx512_isa, gather_rows<Call, wide>>},
    {"gather 2 vectors",          w == 2 * n,     gather_if<tuned, Isa, gather_rows<Call, full, 2>>},
    {"gather vectors",            w >= n,         gather_if<tuned, Isa, gather_rows<Call, full>>},
    {"gather 2 rows a vector",    w == n / 2,     gather_if<halves && joins, Isa, gather_narrow<Call, Isa, n, n / 2>>},
    {"gather half a vector",      w == n / 2,     gather_if<halves && !joins, Isa, gather_rows<Call, half, 1>>},
    {joins ? "gather along the items" : "gather scalars", true,
     gather_if<true, Isa, std::conditional_t<joins, gather_narrow<Call, Isa, n, 1>, gather_rows<Call, one_lane<>>>>},
  });
  // clang-format on
}

/// With `OneAtATime`, a row is written before the next is read.
template <bool OneAtATime = false, class Table, class Out>
gather_function select_gather(const gather_call<Table, Out>& call) {
  using call_type = gather_call<Table, Out>;
  const int64_t w = has_unit_columns(call.table, call.width) && has_unit_columns(call.out, call.width) ? call.width : 0;
  if constexpr (is_plain_copy<Table, Out>) {
    return select_copy(call, w);
  } else if constexpr (STREW_DETAIL_SIMD != 0 && moves_in_vectors<Table> && moves_in_vectors<Out>) {
    return with_best_isa([w](auto isa) { return select_computed<call_type, OneAtATime, decltype(isa), true>(w); });
  } else {
    return select_computed<call_type, false, baseline_isa, false>(w);
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
