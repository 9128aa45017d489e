// The only file of strew-bench that instantiates the CPU back end.
#include <chrono>
#include <memory>
#include <optional>
#include <strew/strew.hpp>
#include <string>

#include "support/bandwidth.hpp"
#include "tool/call_strew.hpp"
#include "tool/device.hpp"
#include "tool/table.hpp"

namespace strew::bench {
namespace {

class cpu_trial final : public trial {
 public:
  cpu_trial(const problem& data, const timed_case& which, int threads)
      : data_(data), case_(which), policy_(par.threads(threads)), results_(blank_results(data, which)) {
    if (which.op == operation::plan) plan_.emplace(make_plan(policy_, by_index(data.index, data.groups)));
  }

  double run() override {
    const call_arguments given{view(data_.index),   view(data_.sorted_index), view(data_.offsets),
                               data_.values.data(), results_.values.data(),   results_.positions.data()};
    const auto start = std::chrono::steady_clock::now();
    call_strew(policy_, case_, given, plan_);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const results& fetch() override { return results_; }

 private:
  const problem& data_;
  timed_case case_;
  decltype(par.threads(1)) policy_;
  std::optional<plan> plan_;
  results results_;
};

class cpu_device final : public device {
 public:
  explicit cpu_device(int threads) : threads_(threads) {}

  std::string description() const override {
    std::string text = "CPU, " + std::to_string(threads_) + (threads_ == 1 ? " thread" : " threads");
    text.append(", instruction set ").append(instruction_set());
#ifndef __OPTIMIZE__
    text += "; BUILT WITHOUT OPTIMISATION, so the times mean little";
#endif
    return text;
  }

  floor_bandwidth measure_bandwidth() override {
    meter_.emplace(threads_);
    return {meter_->read(), "reading (measured again for the floor of each case), " +
                                one_decimal(meter_->copy() / 1e9) + " GB/s copying"};
  }

  std::optional<double> current_bandwidth() override { return meter_ ? std::optional(meter_->read()) : std::nullopt; }

  std::unique_ptr<trial> prepare(const problem& data, const timed_case& which) override {
    return std::make_unique<cpu_trial>(data, which, threads_);
  }

 private:
  int threads_;
  std::optional<bandwidth_meter> meter_;
};

}  // namespace

std::unique_ptr<device> make_cpu_device(int threads) { return std::make_unique<cpu_device>(threads); }

}  // namespace strew::bench
