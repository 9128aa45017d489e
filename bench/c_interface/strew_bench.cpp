#include "strew_bench.h"

#include <map>
#include <strew/strew.hpp>
#include <string>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "status.hpp"
#include "support/bandwidth.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"
#include "verbs/fused_statistics.hpp"
#include "verbs/layer.hpp"
#include "verbs/relu_message.hpp"

namespace strew::c {
namespace {

strew_edge_list kept(bench::graph read) {
  thread_local bench::graph graph;
  thread_local std::string notices;
  graph = std::move(read);
  notices.clear();
  for (const std::string& notice : graph.notices) notices += notice + '\n';
  return {graph.sources.ids.data(),  graph.targets.ids.data(),  graph.targets.item_count(),
          graph.sources.group_count, graph.targets.group_count, notices.c_str()};
}

}  // namespace
}  // namespace strew::c

using strew::c::run_kernel;
using strew::c::signature_of;
using strew::c::status_of;

int strew_relu_message(const strew_relu_message_call* call) {
  return status_of([&] { run_kernel(signature_of(*call), *call); });
}

int strew_fused_statistics(const strew_fused_statistics_call* call) {
  return status_of([&] { run_kernel(signature_of(*call), *call); });
}

int strew_layer(const strew_layer_call* call) {
  return status_of([&] { run_kernel(signature_of(*call), *call); });
}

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

int strew_read_graph(const char* path, strew_edge_list* graph) {
  return status_of([&] { *graph = strew::c::kept(strew::bench::read_graph(path)); });
}

int strew_read_bags(const char* path, strew_edge_list* graph) {
  return status_of([&] { *graph = strew::c::kept(strew::bench::read_bags(path)); });
}
