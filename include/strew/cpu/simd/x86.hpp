// The instructions that vector types cannot express, or that compilers do not find.
//
// These cannot be forced inline into code without a target, so they take references. They follow once it is inlined.
#pragma once

#include "pack.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_AVX2
struct x86 {
  using halves = pack<short, 8>;
  static constexpr int to_nearest = 0;
  static constexpr int to_zero = 3;
  static constexpr uint16_t all_lanes = 0xffff;

  template <class T, int N>
  STREW_DETAIL_TARGET_AVX512 static void broadcast512(T value, pack<T, N>& to) {
    to.lanes = value - typename pack<T, N>::vector{};
  }
  template <class T, int N>
  STREW_DETAIL_TARGET_AVX2 static void broadcast(T value, pack<T, N>& to) {
    to.lanes = value - typename pack<T, N>::vector{};
  }

  STREW_DETAIL_TARGET_AVX512 static void widen(const void* from, pack<float, 16>& to) {
    constexpr int current_rounding = 4;
#if defined(__NVCC__)
    constexpr short mask = -1;  // It declares this one as signed.
#else
    constexpr uint16_t mask = all_lanes;
#endif
    to.lanes = __builtin_ia32_vcvtph2ps512_mask(pack<short, 16>::load(from).lanes, pack<float, 16>::vector{}, mask,
                                                current_rounding);
  }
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

  STREW_DETAIL_TARGET_AVX2 static void widen(const pack<int32_t, 4>& from, pack<int64_t, 4>& to) {
#if defined(__clang__)
    to = from.converted<int64_t>();
#else
    to.lanes = reinterpret_cast<pack<int64_t, 4>::vector>(__builtin_ia32_pmovsxdq256(from.lanes));
#endif
  }

  STREW_DETAIL_TARGET_AVX512 static bool all(const pack<int32_t, 16>& holds) {
    return __builtin_ia32_cvtd2mask512(holds.lanes) == all_lanes;
  }
  STREW_DETAIL_TARGET_AVX2 static bool all(const pack<int32_t, 8>& holds) {
    return __builtin_ia32_movmskps256(holds.reinterpreted<float>().lanes) == 0xff;
  }
  static bool all(const pack<int32_t, 4>& holds) {
    return __builtin_ia32_movmskps(holds.reinterpreted<float>().lanes) == 0xf;
  }

  STREW_DETAIL_TARGET_AVX512 static void truncate(pack<float, 16>& x) {
    __asm__("vrndscaleps %2, %1, %0" : "=v"(x.lanes) : "v"(x.lanes), "n"(to_zero));
  }
  STREW_DETAIL_TARGET_AVX2 static void truncate(pack<float, 8>& x) {
    x.lanes = __builtin_ia32_roundps256(x.lanes, to_zero);
  }
  STREW_DETAIL_TARGET_AVX2 static void truncate(pack<float, 4>& x) {
    x.lanes = __builtin_ia32_roundps(x.lanes, to_zero);
  }

  // std::sqrt may set errno, so compilers do not vectorise it.
  STREW_DETAIL_TARGET_AVX2 static void take_root(pack<float, 8>& x) { x.lanes = __builtin_ia32_sqrtps256(x.lanes); }
  STREW_DETAIL_TARGET_AVX2 static void take_root(pack<float, 4>& x) { x.lanes = __builtin_ia32_sqrtps(x.lanes); }
  STREW_DETAIL_TARGET_AVX2 static void take_root(pack<double, 4>& x) { x.lanes = __builtin_ia32_sqrtpd256(x.lanes); }
  STREW_DETAIL_TARGET_AVX2 static void take_root(pack<double, 2>& x) { x.lanes = __builtin_ia32_sqrtpd(x.lanes); }
  // For this, no two compilers have the same built-in.
  STREW_DETAIL_TARGET_AVX512 static void take_root(pack<float, 16>& x) { __asm__("vsqrtps %0, %0" : "+v"(x.lanes)); }

#if !defined(__clang__)
  // GCC takes several steps for the portable form.
  STREW_DETAIL_TARGET_AVX2 static void widen(const pack<uint8_t, 8>& from, pack<int32_t, 8>& to) {
    const pack<int64_t, 2>::vector low = {pack<int64_t, 1>::load(&from).lanes[0], 0};
    to.lanes = __builtin_ia32_pmovzxbd256(reinterpret_cast<pack<char, 16>::vector>(low));
  }
  STREW_DETAIL_TARGET_AVX2 static void widen(const pack<uint16_t, 8>& from, pack<int32_t, 8>& to) {
    to.lanes = __builtin_ia32_pmovzxwd256(halves::load(&from).lanes);
  }
  STREW_DETAIL_TARGET_AVX512 static void widen(const pack<uint8_t, 16>& from, pack<int32_t, 16>& to) {
    to.lanes =
        __builtin_ia32_pmovzxbd512_mask(pack<char, 16>::load(&from).lanes, pack<int32_t, 16>::vector{}, all_lanes);
  }
  STREW_DETAIL_TARGET_AVX512 static void widen(const pack<uint16_t, 16>& from, pack<int32_t, 16>& to) {
    to.lanes =
        __builtin_ia32_pmovzxwd512_mask(pack<short, 16>::load(&from).lanes, pack<int32_t, 16>::vector{}, all_lanes);
  }
#endif
};
#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
