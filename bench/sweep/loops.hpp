// The serial loops that a user would write in place of strew.
#pragma once

#include "workload.hpp"

namespace sweep {

/// Does what a verb does, with plain loops in the order of memory. They check each id and offset, know an inner extent
/// of up to 4 as a constant, and allocate nothing. Unlike strew, they ignore NaN and let long sums drift.
void run_loop(verb which, workload& w);

}  // namespace sweep
