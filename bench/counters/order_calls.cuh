// The calls that order the items of each group and are counted, and their arguments.
#pragma once

#include "counters/calls.cuh"

namespace strew::bench {

/// One column of distinct values, in groups by offsets.
struct order_workload {
  problem host;
  device_array<int64_t> offsets{host.offsets};
  device_array<float> items{shuffled_values(host.items)};
  device_array<float> results{static_cast<std::size_t>(std::max(host.items, host.groups* top_count))};
  device_array<int64_t> positions{results.size()};

  static std::vector<float> shuffled_values(int64_t n) {
    std::vector<float> values;
    for (const int64_t rank : shuffled_ids(n)) values.push_back(static_cast<float>(rank));
    return values;
  }
};

struct order_path {
  const char* name;
  void (*run)(const policy&, const order_workload&);
};

inline const order_path order_paths[] = {
    {"median",
     [](auto& p, auto& w) { median(p, w.items, by_offsets(w.offsets), view(w.results.data(), {w.host.groups})); }},
    {"top_k",
     [](auto& p, auto& w) {
       const int64_t m = w.host.groups;
       top_k(p, w.items, by_offsets(w.offsets),
             outputs(view(w.results.data(), {m, top_count}), view(w.positions.data(), {m, top_count})));
     }},
    {"argsort",
     [](auto& p, auto& w) { argsort(p, w.items, by_offsets(w.offsets), view(w.positions.data(), {w.host.items})); }}};

}  // namespace strew::bench
