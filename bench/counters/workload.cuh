// The arguments of the calls that are counted, and their sizes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <strew/cuda.cuh>
#include <vector>

#include "support/generate.hpp"
#include "tool/cuda/runtime.hpp"
#include "tool/problem.hpp"

namespace strew::bench {

using std::int64_t;

inline constexpr double sector_bytes = 32;
inline constexpr int64_t weight_sets = 8;

inline std::vector<int64_t> shuffled_ids(int64_t n) {
  std::vector<int64_t> ids(static_cast<std::size_t>(n));
  std::iota(ids.begin(), ids.end(), 0);
  std::shuffle(ids.begin(), ids.end(), std::mt19937_64(1));
  return ids;
}

struct workload {
  int64_t width;
  bool is_skewed;
  problem host;
  int64_t n = host.items;
  int64_t m = host.groups;
  device_array<int64_t> ids{host.index};
  device_array<int64_t> sorted_ids{host.sorted_index};
  device_array<int64_t> offsets{host.offsets};
  device_array<int64_t> lengths{group_sizes({host.index, m})};
  device_array<float> per_item{std::vector<float>(static_cast<std::size_t>(n * width), 1)};
  device_array<float> per_group{std::vector<float>(static_cast<std::size_t>(m * width))};
  cuda::plan plan = make_plan(cuda::par, by_index(ids, m));

  // For bags, whose tables have n rows
  std::vector<int64_t> host_rows = uniform(n, n, 0).ids;
  device_array<int64_t> rows{host_rows};
  device_array<std::uint8_t> codes{
      std::vector<std::uint8_t>(static_cast<std::size_t>(n * quantized8_row_bytes(width)))};
  device_array<float> weights{std::vector<float>(static_cast<std::size_t>(weight_sets * n), 1)};
  device_array<float> per_set{std::vector<float>(weight_sets * per_group.size())};

  // For gradients and updates, into arrays of n rows
  device_array<int64_t> hot_rows{uniform(n, n, is_skewed ? 0.5 : 0).ids};
  device_array<int64_t> targets{is_skewed ? uniform(n, n, 1).ids : shuffled_ids(n)};
  device_array<int64_t> distinct_rows{static_cast<std::size_t>(n)};
  device_array<int64_t> distinct_count{1};
  device_array<float> results{std::vector<float>(per_item.size())};

  view<float> item_results() const { return view(results, {n, width}); }
  view<float> set(int64_t k) const { return view(per_set.data() + k * m * width, {m, width}); }
  view<float> items() const { return view(per_item, {n, width}); }
  view<float> groups() const { return view(per_group, {m, width}); }
};

// The sizes of a call's arguments. A gathered row counts each time.
inline double csr_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.per_group.bytes() + w.offsets.bytes());
}
inline double coo_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.per_group.bytes() + w.ids.bytes());
}
inline double csr_gather_bytes(const workload& w) {
  return static_cast<double>(2 * w.per_item.bytes() + w.offsets.bytes());
}
inline double coo_gather_bytes(const workload& w) {
  return static_cast<double>(2 * w.per_item.bytes() + w.ids.bytes());
}
inline double four_outputs_bytes(const workload& w) {
  return csr_bytes(w) + 3 * static_cast<double>(w.per_group.bytes());
}

// Those of its two steps: a reduction into two rows a group, and a gather that reads both and the item.
inline double softmax_bytes(const workload& w) {
  return static_cast<double>(5 * w.per_item.bytes() + 2 * w.per_group.bytes() + 2 * w.offsets.bytes());
}

// A row of grad_out for each look-up, and the gradient's n rows
inline double table_gradient_bytes(const workload& w) {
  return static_cast<double>(2 * w.per_item.bytes() + w.hot_rows.bytes() + w.offsets.bytes());
}

// Each row that is named is read and written.
inline double update_bytes(const workload& w) {
  return static_cast<double>((w.is_skewed ? 1 : 3) * w.per_item.bytes() + w.targets.bytes());
}

inline double weight_sets_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.weights.bytes() + w.per_set.bytes() + w.offsets.bytes());
}

// A row at a random place counts with the whole sectors that it lies in.
inline double looked_up_bytes(const workload& w, int64_t row_bytes) {
  constexpr auto sector = static_cast<int64_t>(sector_bytes);
  int64_t sectors = 0;
  for (const int64_t row : w.host_rows) sectors += ((row + 1) * row_bytes - 1) / sector - row * row_bytes / sector + 1;
  return static_cast<double>(sectors * sector) + static_cast<double>(w.rows.bytes());
}

inline double bag_bytes(const workload& w, int64_t row_bytes) {
  return looked_up_bytes(w, row_bytes) + static_cast<double>(w.offsets.bytes() + w.per_group.bytes());
}

inline int64_t groups_for(int64_t n, double group_size) {
  return std::max<int64_t>(static_cast<int64_t>(static_cast<double>(n) / group_size), 1);
}

inline workload make_workload(int64_t width, int64_t n, double group_size, bool is_skewed) {
  return {width, is_skewed, problem(uniform(n, groups_for(n, group_size), is_skewed ? 0.9 : 0))};
}

}  // namespace strew::bench
