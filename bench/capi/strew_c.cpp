#include "capi/strew_c.h"

#include <exception>
#include <map>
#include <strew/strew.hpp>
#include <string>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "capi/arguments.hpp"
#include "capi/registry.hpp"
#include "support/bandwidth.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"

namespace strew::capi {
namespace {

thread_local std::string last_error;

// No exception may reach a C caller.
template <class Body>
int status_of(Body body) {
  try {
    body();
    return 0;
  } catch (const std::exception& failure) {
    last_error = failure.what();
    return 1;
  }
}

template <class Call>
int status_of_kernel(const signature& wanted, const Call* call) {
  return status_of([&] { run_kernel(wanted, *call); });
}

// A call with no ids at all runs in the kernel for 64-bit ones.
int id_type(const strew_array& first, const strew_array& second = {}) {
  if (first.rank > 0) return first.type;
  return second.rank > 0 ? second.type : strew_int64;
}

strew_graph kept(bench::graph read) {
  thread_local bench::graph graph;
  thread_local std::string notices;
  graph = std::move(read);
  notices.clear();
  for (const std::string& notice : graph.notices) notices += notice + '\n';
  return {graph.sources.ids.data(),  graph.targets.ids.data(),  graph.targets.item_count(),
          graph.sources.group_count, graph.targets.group_count, notices.c_str()};
}

}  // namespace
}  // namespace strew::capi

using strew::capi::id_type;
using strew::capi::status_of;
using strew::capi::status_of_kernel;

int strew_reduce(const strew_reduce_call* call) {
  const strew_items& items = call->items;
  const int ids = id_type(items.ids, call->groups.ids);
  return status_of_kernel({items.form, items.values.type, ids, call->reducer, call->how.policy}, call);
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
  const int gradient = call->count.rank > 0 ? strew_compact : strew_dense;
  return status_of_kernel({items.form, items.values.type, items.ids.type, call->reducer, gradient, call->how.policy},
                          call);
}

int strew_weighted_scatter_backward(const strew_weighted_scatter_backward_call* call) {
  return status_of_kernel({call->src.type, call->index.type, call->reducer, call->how.policy}, call);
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

const char* strew_instruction_set() {
  static const std::string name(strew::instruction_set());
  return name.c_str();
}

const char* strew_compiler() { return STREW_C_COMPILER; }

int strew_openmp_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 0;
#endif
}

int strew_read_bandwidth(int threads, double* bandwidth) {
  return status_of([&] {
    thread_local std::map<int, strew::bench::bandwidth_meter> meters;
    *bandwidth = meters.try_emplace(threads, threads).first->second.read();
  });
}

int strew_read_graph(const char* path, strew_graph* graph) {
  return status_of([&] { *graph = strew::capi::kept(strew::bench::read_graph(path)); });
}

int strew_read_bags(const char* path, strew_graph* graph) {
  return status_of([&] { *graph = strew::capi::kept(strew::bench::read_bags(path)); });
}
