// Whether helpers would repay calling them, from what they did of late. No result depends on it.
//
// A helper that is still spinning costs nothing, one that sleeps must be woken, and one that has ended must be started.
// One that loses its core holds up the caller for a time slice, and is then likely to do so again.
#pragma once

#include <atomic>

#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// All times are nanoseconds on a steady clock. Concurrent calls may overwrite each other's entries.
class helper_ledger {
 public:
  /// The least work that is worth sharing now, as the time that it takes alone. Work that was done alone just before
  /// counts towards it, since helpers that are called once stay at hand for all of a series.
  int64_t least_work(int64_t now) const {
    if (now < rest_end_.get()) return tuning::work_per_delay * last_loss_.get();
    const auto to_repay = [&](int64_t delay, int64_t patience, const entry& done_alone) -> int64_t {
      if (now - shared_end_.get() < patience) return 0;
      return tuning::work_per_delay * delay - (now - alone_end_.get() < patience ? done_alone.get() : 0);
    };
    return greatest(to_repay(tuning::wake_nanoseconds, surely_spinning, alone_in_a_row_),
                    to_repay(tuning::start_nanoseconds, tuning::idle_nanoseconds, alone_of_late_));
  }

  /// The size of work that a call which starts now need not even cut into tasks: that of some which was too short to
  /// share, if this call too comes after a pause. Asking for threads and cutting would cost it microseconds.
  int64_t open_call(int64_t now) {
    const bool follows_pause = now - call_start_.get() > worth_waking + tuning::spin_nanoseconds;
    call_start_.set(now);
    return follows_pause && now - alone_end_.get() < tuning::pace_memory_nanoseconds ? short_bytes_.get() : 0;
  }

  /// `bytes` is size_limit if it is not known.
  void note_alone(int64_t start, int64_t end, int64_t bytes = size_limit) {
    short_bytes_.set(end - start < worth_waking && bytes < size_limit ? bytes : 0);
    const int64_t gap = start - alone_end_.get();
    alone_in_a_row_.set((gap < surely_spinning ? alone_in_a_row_.get() : 0) + end - start);
    alone_of_late_.set((gap < tuning::idle_nanoseconds ? alone_of_late_.get() : 0) + end - start);
    alone_end_.set(end);
  }

  /// `saved` is negative if the caller alone would have been quicker. Losses beyond recent savings give helpers a rest.
  void note_shared(int64_t end, int64_t saved) {
    const int64_t balance = savings_.get() + saved;
    savings_.set(clamp<int64_t>(balance, 0, tuning::most_saved_nanoseconds));
    shared_end_.set(end);
    alone_end_.set(long_ago);
    if (balance >= 0) return;
    last_loss_.set(-saved);
    rest_end_.set(end + least(capped_product(-balance, tuning::rest_per_loss), tuning::longest_rest_nanoseconds));
  }

 private:
  struct entry {
    std::atomic<int64_t> value;

    int64_t get() const { return value.load(std::memory_order_relaxed); }
    void set(int64_t to) { value.store(to, std::memory_order_relaxed); }
  };

  static constexpr int64_t long_ago = -size_limit;
  static constexpr int64_t worth_waking = tuning::work_per_delay * tuning::wake_nanoseconds;
  static constexpr int64_t surely_spinning =
      tuning::spin_nanoseconds * 3 / 4;  // A helper may finish before its caller.

  entry call_start_{{long_ago}};
  entry short_bytes_{{0}};
  entry shared_end_{{long_ago}};
  entry alone_end_{{long_ago}};
  entry alone_in_a_row_{{0}};
  entry alone_of_late_{{0}};
  entry savings_{{0}};
  entry last_loss_{{0}};
  entry rest_end_{{long_ago}};
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
