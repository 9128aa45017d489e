// An array whose type is chosen at run time, so that only the kernels are compiled for each type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tool/operations.hpp"

namespace strew::bench {

std::int64_t row_bytes(element type, std::int64_t width);

// The type's epsilon, in the sense of std::numeric_limits.
double epsilon_of(element type);

// The nearest value of the type.
double rounded(double value, element type);

struct numbers {
  numbers() = default;
  numbers(element its_type, std::size_t count, double value = 0);
  numbers(element its_type, const std::vector<double>& values);

  // Access to the elements. A quantised table has none.
  std::size_t size() const { return bytes.size() / static_cast<std::size_t>(row_bytes(type, 1)); }
  double operator[](std::size_t k) const;
  void set(std::size_t k, double value);

  template <class T>
  const T* data() const {
    return reinterpret_cast<const T*>(bytes.data());
  }
  template <class T>
  T* data() {
    return reinterpret_cast<T*>(bytes.data());
  }

  element type = element::float32;
  std::vector<std::byte> bytes;
};

// Values that are multiples of this step in (-1, 1) are exact in the type, and so are float sums of millions of them.
// So the check notices one lost item even in a hub, whatever the order of additions.
constexpr double step_of(element type) { return type == element::quantized4 ? 1.0 / 8 : 1.0 / 128; }

// Rounds to another type. A quantised one takes rows of `width` multiples of its step.
numbers converted(const numbers& from, element type, std::int64_t width);

}  // namespace strew::bench
