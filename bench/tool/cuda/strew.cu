// The only file of strew-bench that instantiates the CUDA back end.
#include <optional>
#include <strew/cuda.cuh>

#include "tool/call_strew.hpp"
#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

view<const std::int64_t> view_of(const device_array<std::int64_t>& ids) { return {ids.data(), {ids.size()}}; }

// Checked and reproducible. It does not wait, since the peers do not.
class strew_trial final : public cuda_trial {
 public:
  strew_trial(const cuda_problem& data, const timed_case& which) : cuda_trial(data, which) {
    if (which.op == operation::plan) plan_.emplace(make_plan(cuda::par, by_index(arguments_.index, data.host.groups)));
  }

 private:
  void call() override { call_strew(cuda::par_nosync, case_, arguments_, plan_); }

  call_arguments arguments_{view_of(data_.index),   view_of(data_.sorted_index),
                            view_of(data_.offsets), data_.values.data(),
                            values_.data(),         positions_.data()};
  std::optional<cuda::plan> plan_;
};

}  // namespace

std::unique_ptr<trial> make_strew_trial(const cuda_problem& data, const timed_case& which) {
  return std::make_unique<strew_trial>(data, which);
}

}  // namespace strew::bench
