#include <algorithm>
#include <any>
#include <chrono>
#include <memory>
#include <optional>
#include <strew/cpu/base/variants.hpp>
#include <string>
#include <vector>

#include "support/bandwidth.hpp"
#include "support/fields.hpp"
#include "tool/call_arguments.hpp"
#include "tool/cpu_context.hpp"
#include "tool/device.hpp"

namespace strew::bench {
namespace {

kernel<cpu_context> kernel_of(const timed_case& which) { return kernel_table<cpu_context>[kernel_key::number(which)]; }

// Collects, while it exists, the names of the rows that calls take from the tables of kernel variants.
class variant_log {
 public:
  variant_log() {
    names_.clear();
    detail::cpu::watch_variants([](const char* name) {
      if (std::find(names_.begin(), names_.end(), name) == names_.end()) names_.emplace_back(name);
      return true;
    });
  }
  variant_log(const variant_log&) = delete;
  variant_log& operator=(const variant_log&) = delete;
  ~variant_log() { detail::cpu::watch_variants(nullptr); }

  std::string text() const {
    std::string joined;
    for (const std::string& name : names_) joined.append(joined.empty() ? "" : "; ").append(name);
    return joined;
  }

 private:
  static inline std::vector<std::string> names_;  // static, since a watcher is a plain function
};

class cpu_trial final : public trial {
 public:
  cpu_trial(const workload& work, int threads)
      : work_(work), context_{par.threads(threads).with(counting_allocator<std::byte>(scratch_)), {}, {}} {
    const problem& data = work.data;
    const form groups = facts_of(work.which.op).groups;
    if (groups == form::plan) context_.plan.emplace(make_plan(par.threads(threads), by_index(data.index, data.groups)));
    if (groups != form::graph) return;
    context_.graph.emplace(make_graph(par.threads(threads), data.sources, data.index, data.table_rows, data.groups));
  }

  double run() override {
    const auto start = std::chrono::steady_clock::now();
    kernel_(context_, arguments_);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::string run_and_name_kernels() override {
    const variant_log chosen;
    run();
    return chosen.text();
  }

  const results& fetch() override { return results_; }
  std::size_t scratch_bytes() const override { return scratch_.peak; }

 private:
  const workload& work_;
  memory_use scratch_;
  cpu_context context_;
  kernel<cpu_context> kernel_ = kernel_of(work_.which);
  results results_ = work_.blank_results(unquantized(work_.which.type));
  std::any handles_;
  call_arguments arguments_{work_.data.size(),
                            work_.which.width,
                            heads_of(work_.which),
                            work_.which.op == operation::any_order,
                            work_.targets().data(),
                            work_.data.offsets.data(),
                            work_.sources().data(),
                            work_.given().values.bytes.data(),
                            work_.given().weights.bytes.data(),
                            work_.given().other.bytes.data(),
                            work_.given().saved.values.bytes.data(),
                            work_.given().saved.positions.data(),
                            work_.given().stats.bytes.data(),
                            results_.values.bytes.data(),
                            results_.positions.data(),
                            results_.states.bytes.data(),
                            &handles_};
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
    return {meter_->read(), "reading (measured again for the floor of each case), " + decimal(meter_->copy() / 1e9, 1) +
                                " GB/s copying"};
  }

  std::optional<double> current_bandwidth() override { return meter_ ? std::optional(meter_->read()) : std::nullopt; }

  bool is_built(const timed_case& which) const override { return kernel_of(which) != nullptr; }

  std::unique_ptr<trial> prepare(const workload& work) override { return std::make_unique<cpu_trial>(work, threads_); }

 private:
  int threads_;
  std::optional<bandwidth_meter> meter_;
};

}  // namespace

std::unique_ptr<device> make_cpu_device(int threads) { return std::make_unique<cpu_device>(threads); }

}  // namespace strew::bench
