#pragma once

#include "strew/core/view.hpp"
#include "support/assertions.hpp"

namespace strew_test {

template <class T>
testing::AssertionResult has_shape(const strew::view<T>& view, const shape& extents, const shape& strides) {
  shape actual_extents;
  shape actual_strides;
  for (int k = 0; k < view.rank(); ++k) {
    actual_extents.push_back(view.extent(k));
    actual_strides.push_back(view.stride(k));
  }
  if (actual_extents == extents && actual_strides == strides) return testing::AssertionSuccess();
  return testing::AssertionFailure() << to_string(actual_extents) << " with strides " << to_string(actual_strides);
}

}  // namespace strew_test
