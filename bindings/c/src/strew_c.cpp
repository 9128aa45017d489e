// The entry points, and the half of strew that does not depend on types. With any set of kernels, which registry.hpp
// describes, this file is a whole library. All of its files define STREW_SEPARATE_COMPILATION.
#include "strew_c.h"

#include <strew/src.hpp>

#include "registry.hpp"
#include "status.hpp"
#include "verbs/bag_backward.hpp"
#include "verbs/dot.hpp"
#include "verbs/gather.hpp"
#include "verbs/index_update.hpp"
#include "verbs/make_plan.hpp"
#include "verbs/quantize.hpp"
#include "verbs/reduce.hpp"
#include "verbs/reduce_backward.hpp"
#include "verbs/softmax.hpp"
#include "verbs/softmax_backward.hpp"
#include "verbs/weighted_scatter.hpp"
#include "verbs/weighted_scatter_backward.hpp"

namespace {

template <class Call>
int run(const Call* call) {
  return strew::c::status_of([&] { strew::c::run_kernel(strew::c::signature_of(*call), *call); });
}

}  // namespace

int strew_reduce(const strew_reduce_call* call) { return run(call); }
int strew_gather(const strew_gather_call* call) { return run(call); }
int strew_weighted_scatter(const strew_weighted_scatter_call* call) { return run(call); }
int strew_dot(const strew_dot_call* call) { return run(call); }
int strew_softmax(const strew_softmax_call* call) { return run(call); }
int strew_softmax_backward(const strew_softmax_backward_call* call) { return run(call); }
int strew_reduce_backward(const strew_reduce_backward_call* call) { return run(call); }
int strew_bag_backward(const strew_bag_backward_call* call) { return run(call); }
int strew_weighted_scatter_backward(const strew_weighted_scatter_backward_call* call) { return run(call); }
int strew_index_update(const strew_index_update_call* call) { return run(call); }
int strew_make_plan(const strew_make_plan_call* call) { return run(call); }
int strew_quantize(const strew_quantize_call* call) { return run(call); }

void strew_free_plan(strew_plan* plan) { delete plan; }

const char* strew_last_error() { return strew::c::last_error.c_str(); }

int strew_c_version() { return STREW_C_VERSION; }
