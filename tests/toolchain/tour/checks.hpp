#pragma once

#include <string>
#include <vector>

#include "problem.hpp"

namespace tour {

/// Counts checks, and prints those that fail.
class report {
 public:
  /// A value may be off by `tolerance` times its size, plus `slack`. Infinities and NaNs must be the same.
  void expect(const std::string& what, const numbers& got, const numbers& expected, double tolerance = 0,
              double slack = 0);

  std::string context;
  int passed = 0;
  int failed = 0;
};

/// What holds in every build.
void check_finite_data(report& checks);

/// What -ffast-math gives up.
void check_ieee_promises(report& checks);

}  // namespace tour
