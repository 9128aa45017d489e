// The only file of strew-bench that instantiates the CPU back end.
#include <chrono>
#include <memory>
#include <optional>
#include <strew/strew.hpp>
#include <string>

#include "support/bandwidth.hpp"
#include "tool/device.hpp"

namespace strew::bench {
namespace {

class cpu_trial final : public trial {
 public:
  cpu_trial(const problem& data, const timed_case& which, int threads)
      : data_(data), case_(which), policy_(par.threads(threads)), results_(blank_results(data, which)) {
    if (which.op == operation::plan) plan_.emplace(make_plan(policy_, by_index(data.index, data.groups)));
  }

  double run() override {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const results& fetch() override { return results_; }

 private:
  template <class T>
  view<T> rows(T* first, std::int64_t count) const {
    return view(first, {count, case_.width});
  }

  void call() {
    if (!case_.reducer) {
      return gather(policy_, rows(data_.values.data(), data_.groups), by_index(data_.index),
                    rows(results_.values.data(), data_.items));
    }
    const auto out = rows(results_.values.data(), data_.groups);
    switch (*case_.reducer) {
      case reduction::sum: return reduce_into(out, sum{});
      case reduction::mean: return reduce_into(out, mean{});
      case reduction::max: return reduce_into(out, max{});
      case reduction::argmax: return reduce_into(outputs(out, rows(results_.positions.data(), data_.groups)), argmax{});
    }
  }

  template <class Out, class Reducer>
  void reduce_into(const Out& out, Reducer reducer) const {
    const auto items = rows(data_.values.data(), data_.items);
    if (plan_) return strew::reduce(policy_, items, *plan_, out, reducer);
    if (case_.op == operation::coo) return segment_coo(policy_, items, data_.sorted_index, out, reducer);
    if (case_.op == operation::csr) return segment_csr(policy_, items, data_.offsets, out, reducer);
    scatter(policy_, items, data_.index, out, reducer);
  }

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

  memory_bandwidth measure_bandwidth() override { return bench::measure_bandwidth(threads_); }

  std::unique_ptr<trial> prepare(const problem& data, const timed_case& which) override {
    return std::make_unique<cpu_trial>(data, which, threads_);
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<device> make_cpu_device(int threads) { return std::make_unique<cpu_device>(threads); }

}  // namespace strew::bench
