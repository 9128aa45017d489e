#include "tool/suite.hpp"

#include <cstddef>

namespace strew::bench {

suite::suite(device& target, const problem& data, double bandwidth)
    : device_(target), data_(data), size_{data.items, data.groups, 0}, bandwidth_(bandwidth) {
  for (std::size_t k = 1; k < data.offsets.size(); ++k) {
    if (data.offsets[k] == data.offsets[k - 1]) ++size_.empty_groups;
  }
}

void suite::add(const timed_case& which, std::optional<double> min_seconds) {
#ifndef __clang_analyzer__  // it takes the registration for a leak, inside a header where no comment can tell it
  const auto body = [this, which](benchmark::State& state) { time(state, which); };
  auto* entry = benchmark::RegisterBenchmark(name_of(which).c_str(), body);
  entry->UseManualTime()->Unit(benchmark::kMillisecond);
  if (min_seconds) entry->MinTime(*min_seconds);
#endif
}

void suite::prepare_and_check(const timed_case& which) {
  current_.reset();  // before the next takes its memory
  current_ = device_.prepare(data_, which);
  current_name_ = name_of(which);
  current_->run();
  current_mismatch_ = find_mismatch(data_, which, current_->fetch());
  bandwidth_ = device_.current_bandwidth().value_or(bandwidth_);
  if (current_mismatch_) failures_.push_back(current_name_ + ": " + *current_mismatch_);
}

void suite::time(benchmark::State& state, const timed_case& which) {
  if (name_of(which) != current_name_) prepare_and_check(which);
  if (current_mismatch_) return state.SkipWithError(current_mismatch_->c_str());

  while (state.KeepRunning()) state.SetIterationTime(current_->run());

  const double bytes = floor_bytes(which, size_);

  state.counters[speed_counter] = {bytes, benchmark::Counter::kIsIterationInvariantRate};
  state.counters[floor_counter] = {bytes / bandwidth_, benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace strew::bench
