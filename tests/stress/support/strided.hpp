// The bytes of raw views, and views with any strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/placed_tensor.hpp"
#include "support/random.hpp"

namespace strew_test::stress {

using bytes = std::vector<std::byte>;

// The elements, of `size` bytes each, in row-major order.
bytes contents(const raw_view& view, std::size_t size);
void overwrite(const raw_view& view, std::size_t size, const bytes& elements);

// Axes in any order and direction, with gaps or interleaved. A stride that no step takes may be any number.
shape random_strides(random_source& random, const shape& extents, bool may_overlap);

bool reaches_an_element_twice(const shape& extents, const shape& strides);

// Memory that ends with the outermost elements, so that a sanitizer sees any overrun. Without elements, it is null.
class strided_array {
 public:
  strided_array(const shape& extents, const shape& strides, std::size_t size, const bytes& elements);

  const raw_view& view() const { return view_; }
  bool gaps_are_intact() const;

 private:
  raw_view view_;
  std::size_t size_;
  std::size_t bytes_ = 0;
};

// A copy with random strides.
raw_view restrided(random_source& random, const raw_view& view, std::size_t size);

}  // namespace strew_test::stress
