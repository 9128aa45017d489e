// strew's own trials on a GPU. The first file of kernels includes this, so that they and make_plan share CUB's sort,
// which takes ten seconds to compile.
#pragma once

#include <any>
#include <optional>

#include "tool/call_arguments.hpp"
#include "tool/cuda/context.cuh"
#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

// strew's call, checked and reproducible. It does not wait for the device, since the peers do not.
class strew_trial final : public cuda_trial {
 public:
  strew_trial(const cuda_problem& data, const workload& work) : cuda_trial(data, work), given_(work.given()) {
    const problem& host = data.host;
    const form groups = facts_of(case_.op).groups;
    const auto targets = view(data.index.data(), {host.items});
    if (groups == form::plan) context_.plan.emplace(make_plan(cuda::par, by_index(targets, host.groups)));
    if (groups != form::graph) return;
    const auto sources = view(data.sources.data(), {host.items});
    context_.graph.emplace(make_graph(cuda::par, sources, targets, host.table_rows, host.groups));
  }

  std::size_t scratch_bytes() const override {
    return cuda::scratch_bytes([&](const auto& measuring) {
      kernel_({measuring, context_.plan, context_.graph}, arguments_);
    });
  }

 private:
  void call() override { kernel_(context_, arguments_); }

  const operands& given_;
  device_array<std::byte> weights_{given_.weights.bytes};
  device_array<std::byte> other_{given_.other.bytes};
  device_array<std::byte> saved_{given_.saved.values.bytes};
  device_array<std::int64_t> saved_positions_{given_.saved.positions};
  device_array<std::byte> stats_{given_.stats.bytes};
  bool is_sorted_ = facts_of(case_.op).is_sorted();
  std::any handles_;
  call_arguments arguments_{data_.host.size(),
                            case_.width,
                            heads_of(case_),
                            case_.op == operation::any_order,
                            (is_sorted_ ? data_.sorted_index : data_.index).data(),
                            data_.offsets.data(),
                            (is_sorted_ ? data_.sorted_sources : data_.sources).data(),
                            values_.data(),
                            weights_.data(),
                            other_.data(),
                            saved_.data(),
                            saved_positions_.data(),
                            stats_.data(),
                            out_.data(),
                            positions_.data(),
                            states_.data(),
                            &handles_};
  cuda_context context_{cuda::par_nosync, {}, {}};
  kernel<cuda_context> kernel_ = kernel_table<cuda_context>[kernel_key::number(case_)];
};

}  // namespace

bool is_built_for_cuda(const timed_case& which) {
  return kernel_table<cuda_context>[kernel_key::number(which)] != nullptr;
}

std::unique_ptr<trial> make_strew_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<strew_trial>(data, work);
}

}  // namespace strew::bench
