#include "tool/suite.hpp"

#include <stdexcept>

#include "support/registration.hpp"
#include "tool/check.hpp"
#include "tool/plain_loop.hpp"
#include "tool/progress.hpp"
#include "tool/row.hpp"

namespace strew::bench {

suite::checked_case::checked_case(device& target, const problem& data, const timed_case& which) : work(data, which) {
  try {
    call = target.prepare(work);
    kernels = call->run_and_name_kernels();
    mismatch = find_mismatch(work, call->fetch());
  } catch (const std::runtime_error& error) {  // A peer that fails costs only its own row.
    if (which.peer.empty()) throw;
    mismatch = error.what();
  }
  if (!mismatch) loop_seconds = plain_loop_seconds(work);
}

void suite::add(const timed_case& which, std::optional<double> min_seconds) {
  const auto body = [this, which, number = ++count_](benchmark::State& state) { time(state, which, number); };
  auto* entry = register_benchmark(name_of(which), body);
  entry->UseManualTime()->Unit(benchmark::kMillisecond);
  if (min_seconds) entry->MinTime(*min_seconds);
}

const problem& suite::problem_of(const timed_case& which) {
  if (!has_features(which.does())) return data_;
  if (!in_features_) in_features_ = data_.in_features(feature_count);
  return *in_features_;
}

void suite::time(benchmark::State& state, const timed_case& which, int number) {
  const std::string name = name_of(which);
  // Google Benchmark does not tell how many cases pass its filter.
  const bool is_filtered = !benchmark::GetBenchmarkFilter().empty();
  const progress shown(is_filtered ? "case " + name
                                   : "case " + std::to_string(number) + " of " + std::to_string(count_) + ": " + name);
  if (!current_ || name_of(current_->work.which) != name) {
    current_.emplace(device_, problem_of(which), which);  // which first frees the last one's memory
    bandwidth_ = device_.current_bandwidth().value_or(bandwidth_);
    if (current_->mismatch) failures_.push_back(name + ": " + *current_->mismatch);
  }
  state.SetLabel(label_of(which, current_->kernels).c_str());
  if (current_->mismatch) return state.SkipWithError(current_->mismatch->c_str());

  double total_seconds = 0;
  while (state.KeepRunning()) {
    const double seconds = current_->call->run();
    state.SetIterationTime(seconds);
    total_seconds += seconds;
  }

  const double calls_a_second = static_cast<double>(state.iterations()) / total_seconds;
  const double speed = floor_bytes(which, current_->work.data.size()) * calls_a_second;
  state.counters[speed_counter] = speed;
  state.counters[floor_counter] = speed / bandwidth_;
  state.counters[scratch_counter] = static_cast<double>(current_->call->scratch_bytes());
  state.counters[speedup_counter] = current_->loop_seconds * calls_a_second;
}

}  // namespace strew::bench
