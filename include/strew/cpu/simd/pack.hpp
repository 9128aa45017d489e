// A few numbers in one register, with the operations that the built-in reducers are written in.
//
// It wraps the vector types of GCC and Clang, which serve SSE2, AVX2 and NEON from one source. The wrapper keeps them
// out of function signatures, where their size would change the calling convention.
#pragma once

#include "../../core/arithmetic.hpp"
#include "../../core/parts.hpp"
#include "../base/target.hpp"
#include "comparer.hpp"

#if STREW_DETAIL_SIMD

namespace strew::detail {
namespace STREW_DETAIL_CPU {

template <size_t Bytes>
using signed_of_size =
    std::conditional_t<Bytes == 1, std::int8_t,
                       std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, int32_t, int64_t>>>;

template <class T, int N>
struct alignas(sizeof(T) * N) pack {
  // NOLINTBEGIN(modernize-use-using): GCC drops these attributes from a dependent alias.
  typedef T vector __attribute__((vector_size(sizeof(T) * N)));
  typedef T unaligned __attribute__((vector_size(sizeof(T) * N), aligned(1), may_alias));
  // NOLINTEND(modernize-use-using)
  using mask = pack<signed_of_size<sizeof(T)>, N>;  // Each lane is all ones or all zeros.
  using each_lane = std::make_index_sequence<static_cast<size_t>(N)>;

  vector lanes;

  pack() = default;
  STREW_DETAIL_INLINE pack(const vector& value) : lanes(value) {}  // NOLINT(google-explicit-constructor)

  // GCC does a trivial copy in 16-byte halves, which stalls the wider load that follows.
  // NOLINTBEGIN(modernize-use-equals-default,bugprone-unhandled-self-assignment)
  STREW_DETAIL_INLINE pack(const pack& other) : lanes(other.lanes) {}
  STREW_DETAIL_INLINE pack& operator=(const pack& other) {
    lanes = other.lanes;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,bugprone-unhandled-self-assignment)

  STREW_DETAIL_INLINE static pack load(const void* from) {
    pack loaded;
    loaded.lanes = *static_cast<const unaligned*>(from);  // A reference to it would claim alignment.
    return loaded;
  }
  STREW_DETAIL_INLINE void store(void* to) const { *static_cast<unaligned*>(to) = lanes; }

  STREW_DETAIL_INLINE static pack broadcast(T value) {
#if defined(__clang__)
    return {value - vector{}};  // Unlike adding, this keeps -0.
#else
    // GCC would take the form above apart, lane by lane, before it learns that the kernel has registers this wide.
    vector first{};
    first[0] = value;
    return {__builtin_shuffle(first, typename mask::vector{})};
#endif
  }

  STREW_DETAIL_INLINE static pack iota() { return iota(each_lane{}); }

  /// Lanes i and i + Distance make a pair. It gets its earlier (or later) lane from here, then from `other`.
  template <size_t Distance, bool Later>
  STREW_DETAIL_INLINE pack paired(const pack& other) const {
    return paired < Distance, Later ? Distance : 0 > (other, each_lane{});
  }

  /// The low or the high halves of the 64-bit words in two packs of 32-bit lanes.
  template <int Half>
  STREW_DETAIL_INLINE static pack every_other(const pack& a, const pack& b) {
    return a.template every_other < __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? Half : 1 - Half > (b, each_lane{});
  }

  STREW_DETAIL_INLINE T operator[](int64_t lane) const { return lanes[lane]; }

  /// The sum of the lanes, pairwise.
  template <size_t Distance = 1>
  STREW_DETAIL_INLINE T total() const {
    if constexpr (Distance < N) {
      return add(paired<Distance, false>(*this), paired<Distance, true>(*this)).template total<2 * Distance>();
    } else {
      return lanes[0];
    }
  }

  /// Lanes First to First + M.
  template <size_t First, int M>
  STREW_DETAIL_INLINE pack<T, M> slice() const {
    return pack<T, M>::load(reinterpret_cast<const T*>(&lanes) + First);
  }

  /// These lanes, then those of `later`.
  STREW_DETAIL_INLINE auto joined(const pack& later) const {
    return joined(later, std::make_index_sequence<2 * static_cast<size_t>(N)>{});
  }

  template <class U>
  STREW_DETAIL_INLINE pack<U, N> converted() const {
    return {__builtin_convertvector(lanes, typename pack<U, N>::vector)};
  }

  template <class U>
  STREW_DETAIL_INLINE pack<U, N> reinterpreted() const {
    return pack<U, N>::load(&lanes);
  }

  friend STREW_DETAIL_INLINE pack add(const pack& a, const pack& b) {
    STREW_DETAIL_AS_WRITTEN
    return unwrap({a.wrapping().lanes + b.wrapping().lanes});
  }
  friend STREW_DETAIL_INLINE pack multiply(const pack& a, const pack& b) {
    STREW_DETAIL_AS_WRITTEN
    return unwrap({a.wrapping().lanes * b.wrapping().lanes});
  }
  friend STREW_DETAIL_INLINE pack subtract(const pack& a, const pack& b) {
    STREW_DETAIL_AS_WRITTEN
    return unwrap({a.wrapping().lanes - b.wrapping().lanes});
  }
  friend STREW_DETAIL_INLINE pack multiply_add(const pack& a, const pack& b, const pack& c) {
    STREW_DETAIL_AS_WRITTEN
    return {a.lanes * b.lanes + c.lanes};
  }
  friend STREW_DETAIL_INLINE pack operator<<(const pack& a, int bits) { return {a.lanes << bits}; }
  friend STREW_DETAIL_INLINE pack operator>>(const pack& a, int bits) { return {a.lanes >> bits}; }
  friend STREW_DETAIL_INLINE pack operator/(const pack& a, const pack& b) { return {a.lanes / b.lanes}; }
  friend STREW_DETAIL_INLINE pack operator&(const pack& a, const pack& b) { return {a.lanes & b.lanes}; }
  friend STREW_DETAIL_INLINE pack operator|(const pack& a, const pack& b) { return {a.lanes | b.lanes}; }
  friend STREW_DETAIL_INLINE pack operator^(const pack& a, const pack& b) { return {a.lanes ^ b.lanes}; }
  friend STREW_DETAIL_INLINE pack operator!(const pack& a) { return {~a.lanes}; }

  friend STREW_DETAIL_INLINE mask operator==(const pack& a, const pack& b) {
    return a.template compared<relation::equal>(b);
  }
  friend STREW_DETAIL_INLINE mask operator<(const pack& a, const pack& b) {
    return a.template compared<relation::less>(b);
  }
  friend STREW_DETAIL_INLINE mask operator<=(const pack& a, const pack& b) {
    return a.template compared<relation::at_most>(b);
  }
  friend STREW_DETAIL_INLINE mask operator!=(const pack& a, const pack& b) { return !(a == b); }

  template <class M>
  friend STREW_DETAIL_INLINE pack both(const pack& a, const pack<M, N>& b) {
    return a & b.template converted<T>();
  }
  template <class M>
  friend STREW_DETAIL_INLINE pack either(const pack& a, const pack<M, N>& b) {
    return a | b.template converted<T>();
  }
  template <class M>
  friend STREW_DETAIL_INLINE pack choose(const pack<M, N>& condition, const pack& if_true, const pack& if_false) {
    pack chosen;
    comparer<N>::choose(condition.template converted<signed_of_size<sizeof(T)>>().lanes, if_true.lanes, if_false.lanes,
                        chosen.lanes);
    return chosen;
  }

 private:
  using wrapping_lane = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, type_tag<T>>::type;

  template <relation Wanted>
  STREW_DETAIL_INLINE mask compared(const pack& other) const {
    mask holds;
    comparer<N>::template compare<Wanted>(lanes, other.lanes, holds.lanes);
    return holds;
  }

  STREW_DETAIL_INLINE auto wrapping() const { return reinterpreted<wrapping_lane>(); }
  STREW_DETAIL_INLINE static pack unwrap(const pack<wrapping_lane, N>& a) { return a.template reinterpreted<T>(); }

  template <size_t... I>
  STREW_DETAIL_INLINE static pack iota(std::index_sequence<I...> /*lanes*/) {
    return {vector{static_cast<T>(I)...}};
  }
  template <size_t... I>
  STREW_DETAIL_INLINE auto joined(const pack& later, std::index_sequence<I...> /*lanes*/) const {
#if defined(__clang__) || (__GNUC__ >= 12 && !defined(__NVCC__))
    return pack<T, 2 * N>{__builtin_shufflevector(lanes, later.lanes, I...)};
#else
    return pack<T, 2 * N>{typename pack<T, 2 * N>::vector{(I < N ? lanes[I % N] : later.lanes[I % N])...}};
#endif
  }
  template <size_t First, size_t... I>
  STREW_DETAIL_INLINE pack every_other(const pack& other, std::index_sequence<I...> /*lanes*/) const {
    return shuffled<(2 * I + First)...>(other);
  }
  template <size_t Distance, size_t Offset, size_t... I>
  STREW_DETAIL_INLINE pack paired(const pack& other, std::index_sequence<I...> /*lanes*/) const {
    return shuffled<((I & ~Distance) + Offset + ((I & Distance) == 0 ? 0 : N))...>(other);
  }
  /// The lanes of `other` are numbered after these.
  template <size_t... From>
  STREW_DETAIL_INLINE pack shuffled(const pack& other) const {
#if defined(__clang__)
    return {__builtin_shufflevector(lanes, other.lanes, From...)};
#else
    return {__builtin_shuffle(lanes, other.lanes, typename mask::vector{From...})};
#endif
  }
};

/// For map_parts: from a state of packs to that of one column.
struct one_of_lanes {
  int64_t lane;

  template <class Pack>
  STREW_DETAIL_INLINE auto operator()(const Pack& a) const {
    return a[lane];
  }
};

}  // namespace STREW_DETAIL_CPU

template <class T, int N>
struct lanes_in<cpu::pack<T, N>> {
  using lane = T;
  template <class U>
  using with = cpu::pack<U, N>;

  template <class U>
  STREW_DETAIL_INLINE static cpu::pack<T, N> from_bits(const cpu::pack<U, N>& from) {
    return {reinterpret_cast<typename cpu::pack<T, N>::vector>(from.lanes)};
  }
};

template <class T, int N, class From>
struct caster<cpu::pack<T, N>, From> {
  STREW_DETAIL_INLINE static cpu::pack<T, N> apply(const From& from) {
    return cpu::pack<T, N>::broadcast(cast<T>(from));
  }
};

template <class T, int N, class U>
struct caster<cpu::pack<T, N>, cpu::pack<U, N>> {
  using result = cpu::pack<T, N>;

  STREW_DETAIL_INLINE static result apply(const cpu::pack<U, N>& from) {
    if constexpr (std::is_integral_v<T> && std::is_floating_point_v<U>) {
      return saturate(from, typename result::each_lane{});
    } else {
      return from.template converted<T>();
    }
  }

  template <size_t... I>
  STREW_DETAIL_INLINE static result saturate(const cpu::pack<U, N>& from, std::index_sequence<I...> /*lanes*/) {
    return {typename result::vector{cast<T>(U{from.lanes[I]})...}};
  }
};

}  // namespace strew::detail

#endif
