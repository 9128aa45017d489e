// The entry points, and the half of strew that does not depend on types. With any set of kernels, which registry.hpp
// describes, this file is a whole library, or with strew_cuda.cu if some are for CUDA. All of its files define
// STREW_SEPARATE_COMPILATION.
#include "strew_c.h"

#include <strew/src.hpp>

#include "device.hpp"
#include "registry.hpp"
#include "status.hpp"
#include "verbs/argsort.hpp"
#include "verbs/attention.hpp"
#include "verbs/attention_backward.hpp"
#include "verbs/bag_backward.hpp"
#include "verbs/dot.hpp"
#include "verbs/embedding_bags.hpp"
#include "verbs/embedding_bags_update.hpp"
#include "verbs/gather.hpp"
#include "verbs/index_update.hpp"
#include "verbs/make_graph.hpp"
#include "verbs/make_plan.hpp"
#include "verbs/make_tables.hpp"
#include "verbs/order_free_reduce.hpp"
#include "verbs/propagate.hpp"
#include "verbs/propagate_backward.hpp"
#include "verbs/propagate_statistics.hpp"
#include "verbs/quantile.hpp"
#include "verbs/quantile_backward.hpp"
#include "verbs/quantize.hpp"
#include "verbs/reduce.hpp"
#include "verbs/reduce_backward.hpp"
#include "verbs/scan.hpp"
#include "verbs/score_edges.hpp"
#include "verbs/score_edges_backward.hpp"
#include "verbs/softmax.hpp"
#include "verbs/softmax_backward.hpp"
#include "verbs/top_k.hpp"
#include "verbs/weighted_scatter.hpp"
#include "verbs/weighted_scatter_backward.hpp"

namespace {

template <class Call>
int run(const Call* call) {
  return strew::c::status_of(
      [&] { strew::c::on_device_of(*call, [&] { strew::c::run_kernel(strew::c::signature_of(*call), *call); }); });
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
int strew_make_tables(const strew_make_tables_call* call) { return run(call); }
int strew_embedding_bags(const strew_embedding_bags_call* call) { return run(call); }
int strew_embedding_bags_update(const strew_embedding_bags_update_call* call) { return run(call); }
int strew_quantile(const strew_quantile_call* call) { return run(call); }
int strew_quantile_backward(const strew_quantile_backward_call* call) { return run(call); }
int strew_top_k(const strew_top_k_call* call) { return run(call); }
int strew_argsort(const strew_argsort_call* call) { return run(call); }
int strew_scan(const strew_scan_call* call) { return run(call); }
int strew_order_free_reduce(const strew_order_free_reduce_call* call) { return run(call); }

void strew_free_plan(strew_plan* plan) { delete plan; }
void strew_free_tables(strew_table_set* tables) { delete tables; }

int strew_make_graph(const strew_make_graph_call* call) { return run(call); }
int strew_propagate(const strew_propagate_call* call) { return run(call); }
int strew_propagate_backward(const strew_propagate_backward_call* call) { return run(call); }
int strew_propagate_statistics(const strew_propagate_statistics_call* call) { return run(call); }
int strew_score_edges(const strew_score_edges_call* call) { return run(call); }
int strew_score_edges_backward(const strew_score_edges_backward_call* call) { return run(call); }
int strew_attention(const strew_attention_call* call) { return run(call); }
int strew_attention_backward(const strew_attention_backward_call* call) { return run(call); }

void strew_free_graph(strew_graph* graph) { delete graph; }

const char* strew_last_error() { return strew::c::last_error.c_str(); }

int strew_c_version() { return STREW_C_VERSION; }

int strew_version() { return STREW_VERSION_MAJOR * 10000 + STREW_VERSION_MINOR * 100 + STREW_VERSION_PATCH; }

int strew_has_cuda() { return strew::c::linked_cuda != nullptr; }

int strew_synchronize(const strew_how* how) {
  return strew::c::status_of([&] {
    if (how->policy == strew_cuda) strew::c::runtime_of_cuda().synchronize(*how);
  });
}
