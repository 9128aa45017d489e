// Each case as one would write it without a library: a loop over the items and their columns, on one thread.
#pragma once

#include "tool/workload.hpp"

namespace strew::bench {

// The loop's results, computed in double.
results exact_results(const workload& work);

// The stats that attention keeps for its gradient, likewise.
numbers exact_stats(const workload& work);

// The loop's best time of a few passes, in the type of `work.plain`, into outputs that exist already.
double plain_loop_seconds(const workload& work);

}  // namespace strew::bench
