#include "capi/strew_c.h"

#include <map>
#include <stdexcept>
#include <strew/strew.hpp>
#include <string>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "capi/registry.hpp"
#include "support/bandwidth.hpp"
#include "support/read_graph.hpp"

namespace strew::capi {
namespace {

std::vector<kernel>& kernels() {
  static std::vector<kernel> all;
  return all;
}

const kernel& kernel_of(const strew_reduction& call) {
  if (call.out.type != call.items.type) throw std::invalid_argument("out must have the type of the items");
  if (call.groups.width != 1) throw std::invalid_argument("groups must have width 1");
  if (call.reducer == strew_argmax && !call.positions && call.out.data) {
    throw std::invalid_argument("argmax needs positions");
  }
  for (const kernel& entry : kernels()) {
    if (entry.value_type == call.items.type && entry.id_type == call.groups.type && entry.reducer == call.reducer) {
      return entry;
    }
  }
  throw std::invalid_argument("this build has no kernel for these types and this reducer; see STREW_C_KERNELS");
}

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

}  // namespace

registration::registration(const kernel& entry) { kernels().push_back(entry); }

}  // namespace strew::capi

using strew::capi::status_of;

int strew_reduce(const strew_reduction* reduction) {
  return status_of([&] { strew::capi::kernel_of(*reduction).run(*reduction); });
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
  return status_of([&] {
    thread_local strew::bench::grouping targets;
    targets = strew::bench::read_graph(path).targets;
    *graph = {targets.ids.data(), targets.item_count(), targets.group_count};
  });
}
