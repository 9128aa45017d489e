// The way in to what public classes keep private.
#pragma once

#include <utility>

namespace strew::detail {

struct access {
  template <class T>
  static const auto& inside(const T& object) {
    return object.inside_;
  }

  template <class T>
  static auto& writable(T& object) {
    return object.inside_;
  }

  template <class T, class... Args>
  static T make(Args&&... args) {
    return T(std::forward<Args>(args)...);
  }
};

}  // namespace strew::detail
