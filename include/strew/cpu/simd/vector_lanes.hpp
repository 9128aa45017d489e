// Loads and stores of N adjacent columns. Half types widen to float on the way in, and round on the way out.
#pragma once

#include "../../core/arithmetic.hpp"
#include "../../core/math.hpp"
#include "../../core/weighted_value.hpp"
#include "pack.hpp"
#include "x86.hpp"

namespace strew::detail {

template <class F, class Result, class... Arguments>
struct elementwise;  // items/transformed.hpp

}  // namespace strew::detail

namespace strew::detail::STREW_DETAIL_CPU {

/// Whether vector_lanes can load and store a T.
template <class T>
inline constexpr bool has_vectors = STREW_DETAIL_SIMD != 0 && (is_lane<T> || is_float16<T> || std::is_same_v<T, bool>);

template <class Types>
inline constexpr bool all_have_vectors = false;
template <class... T>
inline constexpr bool all_have_vectors<type_list<T...>> = (has_vectors<T> && ...);

/// Whether the types of some items or an output allow vector_lanes. Their strides must too.
template <class Array>
inline constexpr bool moves_in_vectors = Array::is_addressable&& all_have_vectors<typename Array::lane_types>;

template <class Array>
bool has_unit_columns(const Array& all, int64_t width) {
  bool has = true;
  all.for_each_array([&](const auto& array) { has = has && array.has_unit_columns(); });
  return has || width == 1;
}

template <class Isa, int N, class Position>
struct vector_lanes;

#if STREW_DETAIL_SIMD

#if STREW_DETAIL_SPECULATES
STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
/// Holds all of a user's function. GCC would clone that, and a clone is not inlined into a kernel that has other flags.
/// The call is direct, since GCC may not yet have compiled what it reaches through an always_inline function.
template <class F, class Result, class... Arguments, class... Values,
          std::enable_if_t<elementwise<F, Result, Arguments...>::is_users, int> = 0>
__attribute__((flatten, noclone)) STREW_HOST_DEVICE inline Result call_on_lane(
    const elementwise<F, Result, Arguments...>& function, Values... values) {
  return cast<Result>(function.f(static_cast<const Arguments&>(cast<Arguments>(values))...));
}
STREW_DETAIL_ALLOW_CONVERSIONS_END
#endif

template <class F, class... Values, std::enable_if_t<!(STREW_DETAIL_SPECULATES && F::is_users), int> = 0>
STREW_DETAIL_INLINE auto call_on_lane(const F& f, Values... values) {
  return f(values...);
}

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
    if constexpr (is_float16<T> ? N > 8 : sizeof(T) * N > Isa::vector_bytes && N > 2) {
      // Compilers take a result that is wider than a register through the stack.
      using half_lanes = vector_lanes<Isa, N / 2, Position>;
      half_lanes::store(to, 0, 1, values.template slice<0, N / 2>());
      half_lanes::store(to, N / 2, 1, values.template slice<N / 2, N / 2>());
    } else if constexpr (std::is_same_v<native_t<T>, bfloat16> && std::is_same_v<U, float>) {
      const auto bits = values.template reinterpreted<uint32_t>().lanes;
      const of<uint32_t> rounded{(bits + 0x7fffU + (bits >> 16 & 1U)) >> 16};
      // NOLINTNEXTLINE(misc-redundant-expression): true for NaN
      choose(values != values, of<uint32_t>{bits >> 16 | 0x40U}, rounded).template converted<uint16_t>().store(to);
#if STREW_DETAIL_AVX2
    } else if constexpr (std::is_same_v<native_t<T>, half> && std::is_same_v<U, float> && Isa::has_f16c && N >= 4) {
      x86::narrow(values, to);
#endif
    } else if constexpr (is_float16<T> || std::is_same_v<T, bool>) {
      for (int k = 0; k < N; ++k) to[k] = cast<T>(U{values.lanes[k]});
    } else {
      cast<of<T>>(values).store(to);
    }
  }

  /// Lane by lane, in a loop that compilers vectorise where they can.
  template <class F, class... Packs>
  STREW_DETAIL_INLINE static auto apply(const F& f, const Packs&... values) {
    using result = typename F::result_type;
    using lane = std::conditional_t<std::is_same_v<result, bool>, uint8_t, result>;
    lane results[N];
    for (int k = 0; k < N; ++k) results[k] = cpu::call_on_lane(f, values[k]...);
    return of<lane>::load(results);
  }

  /// Likewise for an optimiser's rule, which may change the lanes of `states`.
  template <class F, class T, class... States>
  STREW_DETAIL_INLINE static of<T> apply_in_place(const F& f, const of<T>& a, const of<T>& b, States&... states) {
    return apply_to_copies(f, a, b, std::index_sequence_for<States...>{}, states...);
  }

  template <class T>
  STREW_DETAIL_INLINE static weighted_value<of<T>> with_weight(const of<T>& value, const of<T>& weight) {
    return {value, weight};
  }

  template <class T>
  STREW_DETAIL_INLINE static T first(const of<T>& values) {
    return values[0];
  }

  template <class T>
  STREW_DETAIL_INLINE static of<T> broadcast(T value) {
#if STREW_DETAIL_AVX2
    if constexpr (Isa::vector_bytes > 16) {
      of<T> values;
      if constexpr (Isa::vector_bytes == 32) {
        x86::broadcast(value, values);
      } else {
        x86::broadcast512(value, values);
      }
      return values;
    }
#endif
    return of<T>::broadcast(value);
  }

  STREW_DETAIL_INLINE static of<float> broadcast(half value) {
    const auto bits = broadcast(value.bits);
    return load_half(&bits);
  }

  template <class T>
  STREW_DETAIL_INLINE static of<T> square_root(of<T> values) {
#if STREW_DETAIL_AVX2
    if constexpr (Isa::vector_bytes > 16 && sizeof(values) >= 16 && sizeof(values) <= Isa::vector_bytes) {
      x86::take_root(values);
      return values;
    }
#endif
    for (int k = 0; k < N; ++k) values.lanes[k] = math::sqrt(values[k]);
    return values;
  }

  /// Rounds finite numbers towards zero. The sign of a zero may be lost.
  STREW_DETAIL_INLINE static of<float> whole_part(of<float> values) {
#if STREW_DETAIL_AVX2
    if constexpr (Isa::vector_bytes > 16 && N >= 4) {
      x86::truncate(values);
      return values;
    }
#endif
    const auto bits = values.template reinterpreted<int32_t>();
    const auto may_have_fraction =
        (bits & cast<of<int32_t>>(INT32_MAX)) < cast<of<int32_t>>(bit_cast<int32_t>(0x1p23F));
    const auto whole = (bits & may_have_fraction).template reinterpreted<float>().template converted<int32_t>();
    return choose(may_have_fraction, whole.template converted<float>(), values);
  }

  /// at_least in one instruction, for a loop that would otherwise wait for a comparison and a choice.
  STREW_DETAIL_INLINE static of<int32_t> larger(of<int32_t> a, const of<int32_t>& b) {
    comparer<N>::keep_larger(a.lanes, b.lanes);
    return a;
  }

  /// Whether a comparison holds in all lanes.
  STREW_DETAIL_INLINE static bool all(const of<int32_t>& holds) {
#if STREW_DETAIL_AVX2
    if constexpr (N >= 4) return x86::all(holds);
#endif
    return holds.total() == -N;
  }

  /// Compares two vectors or scalars of integers for equality, by their 32-bit halves. Compilers would compare vectors
  /// that are wider than a register lane by lane.
  template <class A, class B>
  STREW_DETAIL_INLINE static auto same_integers(const A& a, const B& b) {
    return both(half_of<0>(a) == half_of<0>(b), half_of<1>(a) == half_of<1>(b));
  }

  /// Loads the codes of a quantised row, as floats. For 4 bits, the column is even.
  template <int Bits>
  STREW_DETAIL_INLINE static of<float> load_codes(const uint8_t* row, int64_t column) {
    if constexpr (Bits == 8) {
      return widen(of<uint8_t>::load(row + column)).template converted<float>();
    } else {
      const auto word = [&](int64_t first) STREW_DETAIL_INLINE_LAMBDA {
        const uint8_t* bytes = row + (column >> 1) + first;
        uint32_t nibbles = bytes[0];  // Only the lanes' own bytes are read, since the table may end with them.
        if constexpr (N > 2) nibbles |= uint32_t{bytes[1]} << 8;
        if constexpr (N > 4) nibbles |= uint32_t{bytes[2]} << 16 | uint32_t{bytes[3]} << 24;
        return broadcast(nibbles);
      };
      const auto lane = of<uint32_t>::iota().lanes;
      const auto in_first_word = lane / 8 - 1;
      of<uint32_t> codes = word(0);
      if constexpr (N > 8) codes.lanes = (codes.lanes & in_first_word) | (word(4).lanes & ~in_first_word);
      codes.lanes = codes.lanes >> lane % 8 * 4 & 0xfU;
      return codes.template reinterpreted<int32_t>().template converted<float>();
    }
  }

 private:
  STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
  template <class F, class T, size_t... S, class... States>
  STREW_DETAIL_INLINE static of<T> apply_to_copies(const F& f, const of<T>& a, const of<T>& b,
                                                   std::index_sequence<S...> /*states*/, States&... states) {
    constexpr size_t results = sizeof...(S);
    T copies[results + 1][N];
    (states.store(copies[S]), ...);
    for (int k = 0; k < N; ++k) copies[results][k] = static_cast<T>(f(a[k], b[k], copies[S][k]...));
    ((states = of<T>::load(copies[S])), ...);
    return of<T>::load(copies[results]);
  }
  STREW_DETAIL_ALLOW_CONVERSIONS_END

  template <int Half, class V>
  STREW_DETAIL_INLINE static of<int32_t> half_of(const V& values) {
    if constexpr (sizeof(lane_t<V>) < 8) {
      return Half == 0 ? cast<of<int32_t>>(values) : cast<of<int32_t>>(0);
    } else if constexpr (std::is_integral_v<V>) {
      return broadcast(static_cast<int32_t>(values >> 32 * Half));
    } else {
      const auto words = values.template reinterpreted<int64_t>();
      return of<int32_t>::template every_other<Half>(of<int32_t>::load(&words),
                                                     of<int32_t>::load(reinterpret_cast<const int32_t*>(&words) + N));
    }
  }
  template <class T>
  STREW_DETAIL_INLINE static of<int32_t> widen(const of<T>& values) {
#if STREW_DETAIL_AVX2 && !defined(__clang__)
    if constexpr (Isa::vector_bytes == 4 * N && N >= 8) {
      of<int32_t> wide;
      x86::widen(values, wide);
      return wide;
    }
#endif
    return values.template converted<int32_t>();
  }

  STREW_DETAIL_INLINE static of<uint32_t> load_bits(const void* from) {
    return widen(of<uint16_t>::load(from)).template reinterpreted<uint32_t>();
  }

  STREW_DETAIL_INLINE static of<float> as_floats(const of<uint32_t>& bits) {
    return bits.template reinterpreted<float>();
  }

  STREW_DETAIL_INLINE static of<float> load_half(const void* from) {
#if STREW_DETAIL_AVX2
    if constexpr (Isa::has_f16c && N >= 4) {
      of<float> values;
      x86::widen(from, values);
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
