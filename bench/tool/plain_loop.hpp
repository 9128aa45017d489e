// Each case as one would write it without a library: a loop over the items and their columns, on one thread.
#pragma once

#include "tool/workload.hpp"

namespace strew::bench {

// Computed in double.
results exact_results(const workload& work);

// Computed in the type of `work.plain`, into outputs that exist already: the best of a few passes.
double plain_loop_seconds(const workload& work);

}  // namespace strew::bench
