// The peers that are compiled here: plain kernels, CUB's segmented reduce and Thrust's reduce_by_key.
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>

#include <algorithm>
#include <cstddef>
#include <cub/device/device_segmented_reduce.cuh>
#include <list>

#include "tool/cuda/plain_kernels.cuh"
#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

using std::int64_t;

class atomic_trial final : public cuda_trial {
 public:
  using cuda_trial::cuda_trial;

 private:
  void call() override {
    const auto& ids = case_.op == operation::coo ? data_.sorted_index : data_.index;
    out_.clear();
    add_atomically(items(), ids.data(), data_.host.items, case_.width, sums(), nullptr);
  }
};

class segment_trial final : public cuda_trial {
 public:
  using cuda_trial::cuda_trial;

 private:
  void call() override { case_.reducer == reduction::max ? fold<greater_of>() : fold<add>(); }

  template <class Op>
  void fold() const {
    fold_segments<Op>(items(), data_.offsets.data(), data_.host.groups, case_.width, sums(), nullptr);
  }
};

class cub_trial final : public cuda_trial {
 public:
  cub_trial(const cuda_problem& data, const workload& work) : cuda_trial(data, work) {
    scratch_ = device_array<char>(std::max<std::size_t>(sum(), 1));
  }

  std::size_t scratch_bytes() const override { return scratch_.bytes(); }

 private:
  void call() override { sum(); }

  // Runs CUB's sum, and returns the size of its scratch. While there is no scratch, CUB only computes that size.
  std::size_t sum() const {
    std::size_t bytes = scratch_.bytes();
    const int64_t* offsets = data_.offsets.data();
    require(cub::DeviceSegmentedReduce::Sum(scratch_.data(), bytes, items(), sums(),
                                            static_cast<int>(data_.host.groups), offsets, offsets + 1),
            "CUB's segmented reduce");
    return bytes;
  }

  device_array<char> scratch_;
};

// Keeps what Thrust frees for its next call.
class caching_allocator {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    auto block = std::find_if(free_.begin(), free_.end(), [&](const auto& each) { return each.size() == size; });
    if (block == free_.end()) block = free_.emplace(free_.end(), size);
    lent_.splice(lent_.end(), free_, block);
    return block->data();
  }

  void deallocate(char* memory, std::size_t /*bytes*/) {
    free_.splice(free_.end(), lent_,
                 std::find_if(lent_.begin(), lent_.end(), [&](const auto& each) { return each.data() == memory; }));
  }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const auto& block : free_) total += block.bytes();
    return total;
  }

 private:
  std::list<device_array<char>> free_;
  std::list<device_array<char>> lent_;
};

// Thrust's reduce_by_key. Its results leave out the empty groups, and the time of spreading them out is not counted.
class thrust_trial final : public cuda_trial {
 public:
  using cuda_trial::cuda_trial;

  const results& fetch() override {
    const std::vector<int64_t> keys = keys_.read();
    const numbers packed = cuda_trial::fetch().values;
    results_.values = numbers(packed.type, keys.size());
    for (std::size_t k = 0; k < runs_; ++k) results_.values.set(static_cast<std::size_t>(keys[k]), packed[k]);
    return results_;
  }

  std::size_t scratch_bytes() const override { return keys_.bytes() + allocator_.bytes(); }

 private:
  void call() override {
    const int64_t* ids = data_.sorted_index.data();
    const auto ends = thrust::reduce_by_key(thrust::cuda::par_nosync(allocator_), ids, ids + data_.host.items, items(),
                                            keys_.data(), sums());
    runs_ = static_cast<std::size_t>(ends.first - keys_.data());
  }

  caching_allocator allocator_;
  device_array<int64_t> keys_{results_.values.size()};
  std::size_t runs_ = 0;
};

}  // namespace

std::unique_ptr<trial> make_atomic_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<atomic_trial>(data, work);
}

std::unique_ptr<trial> make_cub_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<cub_trial>(data, work);
}

std::unique_ptr<trial> make_segment_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<segment_trial>(data, work);
}

std::unique_ptr<trial> make_thrust_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<thrust_trial>(data, work);
}

}  // namespace strew::bench
