// strew's side of each verb.
#pragma once

#include "workload.hpp"

namespace sweep {

/// calls.cpp is compiled once for each verb.
template <verb Verb>
void run_strew(workload& w, bool on_all_threads);

}  // namespace sweep
