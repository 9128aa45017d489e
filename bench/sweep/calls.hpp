// strew's side of each verb.
#pragma once

#include "workload.hpp"

namespace sweep {

/// Defined in strew_calls.hpp.
template <verb Verb>
void run_strew(workload& w, bool on_all_threads);

}  // namespace sweep
