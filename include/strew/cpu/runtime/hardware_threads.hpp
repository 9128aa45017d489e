// The CPUs that one call may use.
//
// Affinity belongs to threads. Like `taskset -p`, strew takes the main thread's for the process's, and adds the
// caller's. It may change at any time, so a call asks anew: but at most once, and only if it is worth a second thread.
#pragma once

#include <optional>

#include "cpu_mask.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class hardware_threads {
 public:
  /// The number of hardware threads of the machine.
  static int online();

  /// How many the process's CPU quota can keep busy.
  static int in_quota();

  /// How many the process had when this program or library was loaded, before it could pin its threads.
  static int at_load();

  const cpu_mask& mask() { return ask().mask; }
  int in_mask() { return ask().count; }
  int usable() { return least(in_mask(), in_quota()); }

  /// Whether the caller may run on fewer than the process.
  bool is_caller_pinned() { return ask().is_caller_pinned; }

 private:
  struct affinity {
    cpu_mask mask;
    int count;
    bool is_caller_pinned;
  };

  const affinity& ask();

  std::optional<affinity> known_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "hardware_threads.inl"
#endif
