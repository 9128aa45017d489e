#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "support/tensor.hpp"

namespace strew_test {

// A linear congruential generator. Unlike <random>'s distributions, it gives the same cases with every compiler.
class random_source {
 public:
  explicit random_source(const std::string& seed) {
    for (const char c : seed) state_ = (std::uint64_t{next()} << 32 | next()) + static_cast<unsigned char>(c);
  }

  // In (0, 1).
  double fraction() { return (next() + 0.5) * 0x1p-32; }
  bool chance(double probability) { return fraction() < probability; }

  // Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(fraction() * static_cast<double>(high - low + 1));
  }

  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[to_size(between(0, length(choices) - 1))];
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, length(choices) - 1)];
  }

 private:
  std::uint32_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }

  std::uint64_t state_ = 0;
};

}  // namespace strew_test
