// The entry points, which find a call's kernel. A file that includes this one and registers kernels is a whole library.
#include "capi/strew_c.h"

#include "capi/registry.hpp"
#include "capi/status.hpp"
#include "capi/verbs/bag_backward.hpp"
#include "capi/verbs/dot.hpp"
#include "capi/verbs/gather.hpp"
#include "capi/verbs/index_update.hpp"
#include "capi/verbs/make_plan.hpp"
#include "capi/verbs/quantize.hpp"
#include "capi/verbs/reduce.hpp"
#include "capi/verbs/reduce_backward.hpp"
#include "capi/verbs/softmax.hpp"
#include "capi/verbs/softmax_backward.hpp"
#include "capi/verbs/weighted_scatter.hpp"
#include "capi/verbs/weighted_scatter_backward.hpp"

namespace strew::capi {
namespace {

template <class Call>
int status_of_kernel(const signature& wanted, const Call* call) {
  return status_of([&] { run_kernel(wanted, *call); });
}

// A call with no ids at all runs in the kernel for 64-bit ones.
int id_type(const strew_array& first, const strew_array& second = {}) {
  if (first.rank > 0) return first.type;
  return second.rank > 0 ? second.type : strew_int64;
}

}  // namespace
}  // namespace strew::capi

using strew::capi::id_type;
using strew::capi::status_of_kernel;

int strew_reduce(const strew_reduce_call* call) {
  const strew_items& items = call->items;
  const int ids = id_type(items.ids, call->groups.ids);
  return status_of_kernel({items.form, items.values.type, ids, call->reducer, call->how.policy}, call);
}

int strew_gather(const strew_gather_call* call) {
  return status_of_kernel({call->per_group.type, id_type(call->groups.ids), call->how.policy}, call);
}

int strew_weighted_scatter(const strew_weighted_scatter_call* call) {
  return status_of_kernel({call->src.type, call->index.type, call->reducer, call->how.policy}, call);
}

int strew_dot(const strew_dot_call* call) {
  const int ids = id_type(call->a.ids, call->b.ids);
  return status_of_kernel({call->a.form, call->b.form, call->a.values.type, ids, call->how.policy}, call);
}

int strew_softmax(const strew_softmax_call* call) {
  return status_of_kernel({call->items.type, id_type(call->groups.ids), call->scale, call->how.policy}, call);
}

int strew_softmax_backward(const strew_softmax_backward_call* call) {
  return status_of_kernel({call->out.type, id_type(call->groups.ids), call->scale, call->how.policy}, call);
}

int strew_reduce_backward(const strew_reduce_backward_call* call) {
  const int history = call->old.rank > 0 ? strew_old : strew_fresh;
  return status_of_kernel({call->items.type, id_type(call->groups.ids), call->reducer, history, call->how.policy},
                          call);
}

int strew_bag_backward(const strew_bag_backward_call* call) {
  const strew_items& items = call->items;
  const int gradient = call->grad_table.rank == 0 ? strew_absent : call->count.rank > 0 ? strew_compact : strew_dense;
  return status_of_kernel({items.form, items.values.type, items.ids.type, call->reducer, gradient, call->how.policy},
                          call);
}

int strew_weighted_scatter_backward(const strew_weighted_scatter_backward_call* call) {
  const int wanted = call->grad_weights.rank == 0 ? strew_src_only
                     : call->grad_src.rank == 0   ? strew_weights_only
                                                  : strew_both;
  return status_of_kernel({call->src.type, call->index.type, call->reducer, call->how.policy, wanted}, call);
}

int strew_index_update(const strew_index_update_call* call) {
  return status_of_kernel({call->src.type, call->index.type, call->update, call->how.policy}, call);
}

int strew_make_plan(const strew_make_plan_call* call) {
  return status_of_kernel({call->index.type, call->how.policy}, call);
}

void strew_free_plan(strew_plan* plan) { delete plan; }

int strew_quantize(const strew_quantize_call* call) {
  return status_of_kernel({call->table.type, call->out.type}, call);
}

const char* strew_last_error() { return strew::capi::last_error.c_str(); }
