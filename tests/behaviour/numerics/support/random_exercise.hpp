// Random exercises, and random ways to word them.
#pragma once

#include "behaviour/numerics/support/trial.hpp"
#include "support/generators.hpp"

namespace strew_test::numerics {

enum class terrain {
  smooth,   // No ties, zeros or masks, so that every result has a derivative.
  rough,    // All of those, offsets far beyond the spread, and where the answer is defined, infinities and NaN.
  extreme,  // Rough, with magnitudes near the ends of the range, offsets that leave a few bits, and finite masks.
};

// Of the groups that the routine is compiled for. Dense arguments take the tuned kernels.
wording random_wording(random_source& random, const routine& verb, bool is_dense);

exercise random_exercise(random_source& random, const routine& verb, const outline& sizes, const wording& how,
                         terrain values);

}  // namespace strew_test::numerics
