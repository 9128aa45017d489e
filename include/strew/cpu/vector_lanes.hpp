// Loads and stores of N adjacent columns. Half types widen to float on the way in, and round on the way out.
#pragma once

#include "../core/number.hpp"
#include "pack.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Whether vector_lanes can load and store a T.
template <class T>
inline constexpr bool has_vectors = STREW_DETAIL_SIMD != 0 && is_real<T> && sizeof(T) <= 8 &&
                                    !std::is_same_v<T, long double> && !std::is_same_v<T, wchar_t> &&
                                    !std::is_same_v<T, char16_t> && !std::is_same_v<T, char32_t>;

template <class Isa, int N, class Position>
struct vector_lanes;

#if STREW_DETAIL_SIMD

#if STREW_DETAIL_AVX2
// These cannot be forced inline into code without a target, so they take references. They are inlined once that code
// is.
struct f16c {
  using halves = pack<short, 8>;
  static constexpr int to_nearest = 0;

  STREW_DETAIL_TARGET_AVX2 static void widen(const void* from, pack<float, 8>& to) {
    to.lanes = __builtin_ia32_vcvtph2ps256(halves::load(from).lanes);
  }
  STREW_DETAIL_TARGET_AVX2 static void widen(const void* from, pack<float, 4>& to) {
    const pack<int64_t, 2>::vector low = {pack<int64_t, 1>::load(from).lanes[0], 0};
    to.lanes = __builtin_ia32_vcvtph2ps(reinterpret_cast<halves::vector>(low));
  }
  STREW_DETAIL_TARGET_AVX2 static void narrow(const pack<float, 8>& from, void* to) {
    halves{__builtin_ia32_vcvtps2ph256(from.lanes, to_nearest)}.store(to);
  }
  STREW_DETAIL_TARGET_AVX2 static void narrow(const pack<float, 4>& from, void* to) {
    halves{__builtin_ia32_vcvtps2ph(from.lanes, to_nearest)}.slice<0, 4>().store(to);
  }
};
#endif

template <class Isa, int N, class Position>
struct vector_lanes {
  static constexpr int count = N;
  template <class T>
  using of = pack<T, N>;
  using position_type = Position;

  /// The stride is 1.
  template <class T>
  STREW_DETAIL_INLINE static auto load(const T* row, int64_t column, int64_t /*stride*/) {
    if constexpr (std::is_same_v<native_t<T>, half>) {
      return load_half(row + column);
    } else if constexpr (std::is_same_v<native_t<T>, bfloat16>) {
      return as_floats({load_bits(row + column).lanes << 16});
    } else {
      return of<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>::load(row + column);
    }
  }

  template <class T, class U>
  STREW_DETAIL_INLINE static void store(T* row, int64_t column, int64_t /*stride*/, const of<U>& values) {
    T* to = row + column;
    if constexpr (std::is_same_v<native_t<T>, bfloat16> && std::is_same_v<U, float>) {
      const auto bits = values.template reinterpreted<uint32_t>().lanes;
      const of<uint32_t> rounded{(bits + 0x7fffU + (bits >> 16 & 1U)) >> 16};
      // NOLINTNEXTLINE(misc-redundant-expression): true for NaN
      choose(values != values, of<uint32_t>{bits >> 16 | 0x40U}, rounded).template converted<uint16_t>().store(to);
#if STREW_DETAIL_AVX2
    } else if constexpr (std::is_same_v<native_t<T>, half> && std::is_same_v<U, float> && Isa::has_f16c && N >= 4) {
      f16c::narrow(values, to);
#endif
    } else if constexpr (is_float16<T> || std::is_same_v<T, bool>) {
      for (int k = 0; k < N; ++k) to[k] = cast<T>(U{values.lanes[k]});
    } else if constexpr (sizeof(T) * N > Isa::vector_bytes && N > 2) {
      // Compilers take a result that is wider than a register through the stack.
      using half_lanes = vector_lanes<Isa, N / 2, Position>;
      half_lanes::store(to, 0, 1, values.template slice<0, N / 2>());
      half_lanes::store(to, N / 2, 1, values.template slice<N / 2, N / 2>());
    } else {
      cast<of<T>>(values).store(to);
    }
  }

 private:
  STREW_DETAIL_INLINE static of<uint32_t> load_bits(const void* from) {
    return of<uint16_t>::load(from).template converted<uint32_t>();
  }

  STREW_DETAIL_INLINE static of<float> as_floats(const of<uint32_t>& bits) {
    return bits.template reinterpreted<float>();
  }

  STREW_DETAIL_INLINE static of<float> load_half(const void* from) {
#if STREW_DETAIL_AVX2
    if constexpr (Isa::has_f16c && N >= 4) {
      of<float> values;
      f16c::widen(from, values);
      return values;
    }
#endif
    // binary16_format::widen, without its branches
    using words = of<uint32_t>;
    constexpr uint32_t rebias = (127U - 15U) << 23;
    const words bits = load_bits(from);
    const words magnitude{bits.lanes & 0x7fffU};
    const auto level = magnitude.template reinterpreted<int32_t>();
    const auto below = of<int32_t>::broadcast(0x400);
    const auto infinity = of<int32_t>::broadcast(0x7c00);
    words wide{(magnitude.lanes << 13) + rebias};
    wide = choose(level < infinity, wide, words{wide.lanes + rebias});
    wide = choose(infinity < level, words{wide.lanes | 0x400000U}, wide);
    const of<float> subnormal{level.template converted<float>().lanes * 0x1p-24F};
    wide = choose(level < below, subnormal.template reinterpreted<uint32_t>(), wide);
    return as_floats({wide.lanes | (bits.lanes & 0x8000U) << 16});
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
