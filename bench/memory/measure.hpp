// Measures what a call needs beyond its arguments.
#pragma once

#include <cstddef>
#include <functional>

#include "support/counting_allocator.hpp"

namespace strew::bench {

inline constexpr double mebibyte = 1 << 20;

struct measured_call {
  /// Writes the whole output once, so that its pages do not count as the call's.
  std::function<void()> prepare;
  std::function<void(int threads, const counting_allocator<std::byte>&)> run;
  std::function<bool()> is_right;
};

/// Prints a table of the call's memory on 1, 2 and 64 threads. Returns whether it was always right and under the
/// target.
bool meets_target(const measured_call& call, double target_mebibytes);

bool weighted_scatter_meets_target();
bool attention_meets_target();

}  // namespace strew::bench
