// Picks the inner loop for a gather, by its types, its width and its strides.
#pragma once

#include <cstring>

#include "gather_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <size_t Size>
struct raw_bytes {
  std::byte bytes[Size];

  STREW_DETAIL_ALWAYS_INLINE static raw_bytes load(const void* from) {
    raw_bytes loaded;
    std::memcpy(loaded.bytes, from, Size);
    return loaded;
  }
  STREW_DETAIL_ALWAYS_INLINE void store(void* to) const { std::memcpy(to, bytes, Size); }
};

#if STREW_DETAIL_AVX2
/// A struct of the size of a wide register would be copied in the pieces of the baseline.
template <size_t Size>
using bytes_at_once =
    std::conditional_t<Size == 64, pack<int64_t, 8>, std::conditional_t<Size == 32, pack<int64_t, 4>, raw_bytes<Size>>>;
#else
template <size_t Size>
using bytes_at_once = raw_bytes<Size>;
#endif

/// Copies N adjacent values bit for bit.
template <int N>
struct verbatim_lanes {
  static constexpr int count = N;
  template <class T>
  using of = bytes_at_once<sizeof(T) * N>;

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static of<T> load(const T* row, int64_t column, int64_t /*stride*/) {
    return of<T>::load(row + column);
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static void store(T* row, int64_t column, int64_t /*stride*/, const of<T>& values) {
    values.store(row + column);
  }
};

using gather_function = bool (*)(const void* call, const gather_task&);

template <class Table, class Out>
inline constexpr bool is_plain_copy = false;
template <class T>
inline constexpr bool is_plain_copy<strided_batches<const T*>, strided_batches<T*>> = std::is_trivially_copyable_v<T>;

/// A row of `Loads` loads has a kernel of its own, since the loops around it would cost as much as its work.
template <class Isa, class Lanes, int Loads, class Call>
gather_function gather_rows_for(const Call& call) {
  if (call.width == Loads * Lanes::count) return &Isa::template run<gather_rows<Call, Lanes, Loads>, bool>;
  return &Isa::template run<gather_rows<Call, Lanes>, bool>;
}

/// For values that are only copied.
template <class Call>
gather_function choose_copy(const Call& call, bool is_contiguous) {
  constexpr int value_bytes = sizeof(call.fallback);
  if (call.width == 1) return &baseline_isa::run<copy_column<Call>, bool>;
#if STREW_DETAIL_AVX2
  using avx512 = verbatim_lanes<greatest(avx512_isa::vector_bytes / value_bytes, 1)>;
  using avx2 = verbatim_lanes<greatest(avx2_isa::vector_bytes / value_bytes, 1)>;
  if (is_contiguous && call.width >= avx2::count && uses_avx2()) {
    if (call.width >= avx512::count && avx512_isa::is_available()) return gather_rows_for<avx512_isa, avx512, 1>(call);
    return gather_rows_for<avx2_isa, avx2, 2>(call);
  }
#endif
  using baseline = verbatim_lanes<greatest(baseline_isa::vector_bytes / value_bytes, 1)>;
  if (is_contiguous && call.width >= baseline::count) return gather_rows_for<baseline_isa, baseline, 1>(call);
  return &baseline_isa::run<gather_rows<Call, one_lane<>>, bool>;
}

/// With `OneAtATime`, a row is written before the next is read.
template <bool OneAtATime = false, class Table, class Out>
gather_function choose_gather(const gather_call<Table, Out>& call) {
  using call_type = gather_call<Table, Out>;
  const int64_t width = call.width;
  [[maybe_unused]] const bool is_contiguous = has_unit_columns(call.table, width) && has_unit_columns(call.out, width);
  if constexpr (is_plain_copy<Table, Out>) {
    return choose_copy(call, is_contiguous);
#if STREW_DETAIL_SIMD
  } else if constexpr (moves_in_vectors<Table> && moves_in_vectors<Out>) {
    return with_best_isa([&](auto isa) -> gather_function {
      using isa_type = decltype(isa);
      constexpr int lanes = isa_type::vector_bytes / greatest<int>(sizeof(typename Table::value_type), 4);
      using full = vector_lanes<isa_type, lanes, int32_t>;
#if STREW_DETAIL_AVX2
      if constexpr (isa_type::vector_bytes > 16 && Table::is_elementwise &&
                    std::is_same_v<typename Table::value_type, float>) {
        using wide = vector_lanes<avx512_isa, 2 * lanes, int32_t>;
        if (is_contiguous && width >= wide::count && avx512_isa::is_available())
          return gather_rows_for<avx512_isa, wide, 1>(call);
      }
#endif
      if constexpr (STREW_DETAIL_AVX2 == 0 || isa_type::vector_bytes > 16) {  // Else few machines will run it.
        if (is_contiguous && width >= lanes) return gather_rows_for<isa_type, full, 2>(call);
      }
      if constexpr (isa_type::vector_bytes > 16) {
        using narrow =
            std::conditional_t<OneAtATime, gather_rows<call_type, vector_lanes<isa_type, lanes / 2, int32_t>, 1>,
                               gather_narrow<call_type, isa_type, lanes, lanes / 2>>;
        if (is_contiguous && width == lanes / 2) return &isa_type::template run<narrow, bool>;
      }
      using others = std::conditional_t<OneAtATime, gather_rows<call_type, one_lane<>>,
                                        gather_narrow<call_type, isa_type, lanes, 1>>;
      return &isa_type::template run<others, bool>;
    });
#endif
  } else {
    return &baseline_isa::run<gather_rows<call_type, one_lane<>>, bool>;
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
