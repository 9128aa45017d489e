#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/tensor.hpp"

namespace strew_test {

// A linear congruential generator. Unlike <random>'s distributions, it gives the same cases with every compiler.
class random_source {
 public:
  // A fuzzer steers it with a script, of which each byte is the top of one draw.
  explicit random_source(const std::string& seed, std::string_view script = {}) {
    for (const char c : seed) state_ = (std::uint64_t{next()} << 32 | next()) + static_cast<unsigned char>(c);
    script_ = script;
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
    if (script_.empty()) return static_cast<std::uint32_t>(state_ >> 32);
    const std::uint32_t top = static_cast<unsigned char>(script_.front());
    script_.remove_prefix(1);
    return top << 24 | static_cast<std::uint32_t>(state_ >> 40);
  }

  std::uint64_t state_ = 0;
  std::string_view script_;
};

}  // namespace strew_test
