// One rank's part of a reduction over ranks, on a device. All tests share its one reducer, and so its kernels.
#pragma once

#include "strew/mpi.hpp"
// These come later, so that mpi.hpp must do without the declarations of strew/cuda.cuh.
#include "cuda/device_test.cuh"
#include "mpi/mock_transport.hpp"
#include "support/random.hpp"

namespace strew_test {

inline int own_rank = 0;
inline int rank_count = 0;

// A sum that the host cannot call.
struct device_sum {
  __device__ float identity() const { return 0; }
  __device__ float lift(float value, std::int64_t /*position*/) const { return value; }
  __device__ float combine(float a, float b) const { return a + b; }
  __device__ float finish(float total, std::int64_t /*count*/) const { return total; }
};

// Each is [batches, groups, d], but for the counts, which have no columns.
struct results {
  std::vector<std::uint8_t> counts;
  floats sums, maxima;
  longs positions;

  bool operator==(const results& other) const {
    return counts == other.counts && sums == other.sums && maxima == other.maxima && positions == other.positions;
  }

  friend std::ostream& operator<<(std::ostream& stream, const results& all) {
    return stream << testing::PrintToString(std::tie(all.counts, all.sums, all.maxima, all.positions));
  }
};

// Every rank makes up the items of all, so that it can tell the result by a plain loop.
struct device_call {
  std::int64_t batches = 1, m = 3, d = 1;
  strew::mpi::group_range range{0, m};  // The groups that this rank gets
  bool scatters = false;
  bool is_sorted = false;
  strew::options options = strew::options().dim(1);
  std::vector<ints> ids = {};       // Of each rank
  std::vector<floats> values = {};  // Likewise, as [batches, n, d]
  results got = {};

  // Rank `idle` has no items.
  device_call& with_random_items(int idle = -1) {
    random_source random("ranks");
    ids.assign(to_size(rank_count), {});
    values.assign(to_size(rank_count), {});
    for (int rank = 0; rank < rank_count; ++rank) {
      const std::int64_t n = rank == idle || m == 0 ? 0 : random.between(5, 20);
      for (std::int64_t i = 0; i < n; ++i)
        ids[to_size(rank)].push_back(static_cast<int>(random.chance(0.3) ? m - 1 : random.between(0, m - 1)));
      for (std::int64_t k = 0; k < batches * n * d; ++k)
        values[to_size(rank)].push_back(static_cast<float>(random.between(1, 4)));
    }
    return *this;
  }

  // Leaves out the items of rank `lost`, and those with ids out of range. They still take up positions.
  results expected(int lost = -1) const {
    std::int64_t all_items = 0;
    for (const ints& own : ids) all_items += length(own);
    results want = filled(0, all_items);
    std::int64_t position = 0;
    for (int rank = 0; rank < rank_count; ++rank) {
      const std::int64_t n = length(ids[to_size(rank)]);
      for (std::int64_t k = 0; k < batches * n * d && rank != lost; ++k) {
        const std::int64_t item = k / d % n;
        const std::int64_t id = ids[to_size(rank)][to_size(item)];
        if (id < range.first || id >= range.last) continue;
        const std::int64_t row = k / d / n * range.size() + id - range.first;
        const auto e = to_size(row * d + k % d);
        const float value = values[to_size(rank)][to_size(k)];
        if (k % d == 0) ++want.counts[to_size(row)];
        want.sums[e] += value;
        if (value <= want.maxima[e]) continue;
        want.maxima[e] = value;
        want.positions[e] = position + item;
      }
      position += n;
    }
    return want;
  }

  // Places the arguments, and returns a function that makes the call with a policy. Each such call first queues the
  // values on the side stream, so work on any other stream finds zeros. It reads the results without waiting.
  // Without `is_real`, as under scratch_bytes or a capture, it does neither.
  auto prepare() {
    const backend& device = *backends()[0];
    const results old = filled(99, 99);
    const floats& own_values = values[to_size(own_rank)];
    return [this, index = buffer(device, ids[to_size(own_rank)]), source = buffer(device, own_values),
            items = buffer(device, floats(own_values.size())), counts = buffer(device, old.counts),
            sums = buffer(device, old.sums), maxima = buffer(device, old.maxima),
            positions = buffer(device, old.positions)](const auto& policy, bool is_real = true) {
      const cudaStream_t stream = cuda_backend::side_stream();
      const shape rows{batches, range.size(), d};
      const std::int64_t n = index.end() - index.begin();
      if (is_real) queue_copy(items.data(), source.data(), to_size(batches * n * d) * sizeof(float), stream);
      const auto out = strew::outputs(counts.view({batches, range.size()}), sums.view(rows), maxima.view(rows),
                                      positions.view(rows));
      if (is_sorted) {
        reduce(policy, items.view({batches, n, d}), strew::by_sorted_index(index.view()), out);
      } else {
        reduce(policy, items.view({batches, n, d}), strew::by_index(index.view()), out);
      }
      if (is_real) got = {counts.read(), sums.read(), maxima.read(), positions.read()};
    };
  }

  template <class Policy>
  const results& operator()(const Policy& policy) {
    prepare()(policy.on(cuda_backend::side_stream()));
    return got;
  }

 private:
  results filled(std::uint8_t value, std::int64_t position) const {
    const auto rows = to_size(batches * range.size());
    const auto size = rows * to_size(d);
    return {std::vector(rows, value), floats(size, value), floats(size, value), longs(size, position)};
  }

  template <class Policy, class Items, class Groups, class Out>
  void reduce(const Policy& policy, const Items& items, const Groups& groups, const Out& out) const {
    const auto reducer = strew::fuse(strew::count{}, device_sum{}, strew::argmax{});
    if (scatters) return strew::mpi::reduce_scatter(MPI_COMM_WORLD, policy, items, groups, out, reducer, options);
    strew::mpi::all_reduce(MPI_COMM_WORLD, policy, items, groups, out, reducer, options);
  }
};

}  // namespace strew_test
