// Value and id types described at run time.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "strew/core/half.hpp"
#include "support/tensor.hpp"

namespace strew_test {

struct element_type {
  std::size_t size;
  void (*store)(number value, std::byte* to);  // Floating types round; integers truncate and wrap.
  number (*load)(const std::byte* from);
  double epsilon;  // 0 for integers.

  number rounded(number value) const {
    std::byte bytes[sizeof(number)];
    store(value, bytes);
    return load(bytes);
  }
  bool holds(number value) const { return rounded(value) == value; }
};

// Specialise for a type that is not a real number.
template <class T>
struct number_codec {
  static T encode(number value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::int64_t>(value.real()));
    } else {
      return static_cast<T>(value.real());
    }
  }
  static number decode(T value) { return static_cast<double>(value); }
};

template <class T>
struct number_codec<std::complex<T>> {
  static std::complex<T> encode(number value) { return std::complex<T>(value); }
  static number decode(std::complex<T> value) { return {value.real(), value.imag()}; }
};

template <class T>
inline constexpr double epsilon_of = 0;
template <>
inline constexpr double epsilon_of<double> = 0x1p-52;
template <>
inline constexpr double epsilon_of<float> = 0x1p-23;
template <>
inline constexpr double epsilon_of<strew::half> = 0x1p-10;
template <>
inline constexpr double epsilon_of<strew::bfloat16> = 0x1p-7;
template <class T>
inline constexpr double epsilon_of<std::complex<T>> = epsilon_of<T>;

// The conversions touch only the tests' own copies, and ASan's check of an unaligned access is slow.
#if defined(__SANITIZE_ADDRESS__)
#define STREW_TEST_WITHOUT_ASAN __attribute__((no_sanitize_address))
#else
#define STREW_TEST_WITHOUT_ASAN
#endif

template <class T>
element_type element_type_of() {
  const auto store = [](number value, std::byte* to) STREW_TEST_WITHOUT_ASAN {
    const T element = number_codec<T>::encode(value);
    std::memcpy(to, &element, sizeof(T));
  };
  const auto load = [](const std::byte* from) STREW_TEST_WITHOUT_ASAN {
    T element{};
    std::memcpy(static_cast<void*>(&element), from, sizeof(T));
    return number_codec<T>::decode(element);
  };
  return {sizeof(T), store, load, epsilon_of<T>};
}

}  // namespace strew_test
