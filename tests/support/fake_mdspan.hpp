#pragma once

#include <array>
#include <cstddef>

namespace strew_test {

// The part of C++23's std::mdspan that strew looks at.
template <class T>
struct fake_mdspan {
  using element_type = T;

  T* pointer;
  std::array<std::size_t, 2> extents;
  std::array<std::size_t, 2> strides;

  static constexpr std::size_t rank() { return 2; }
  T* data_handle() const { return pointer; }
  std::size_t extent(std::size_t k) const { return extents.at(k); }
  std::size_t stride(std::size_t k) const { return strides.at(k); }
};

}  // namespace strew_test
