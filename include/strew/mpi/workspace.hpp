// The memory of one rank's call, and what the exchange does to states in it. There is a workspace for each back end:
//
//     static constexpr bool on_device;
//     policy()                                  // For the verbs of the call
//     bool is_cuda_aware()                      // Whether this rank can give MPI device pointers
//     T* take<T>(count)                         // Scratch for states, until the end of the call
//     T* take_on_host<T>(count)
//     T* take_for_mpi<T>(count, is_direct)      // On the device if `is_direct`, and else on the host
//     void clear(states, count, rule)           // Sets them to the identity
//     void merge(states, rows, pitch, count, rule)   // As merge_pairwise
//     void copy(to, from, bytes)
//     void wait()                               // Until the three above are done
//
// This file needs no header of CUDA: it reaches that back end only through a template's parameter.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "../core/backend.hpp"
#include "../core/position_span.hpp"
#include "cuda_aware.hpp"
#include "merge_pairwise.hpp"

namespace strew::detail::mpi {

template <class Policy, class Steps>
class host_workspace {
 public:
  static constexpr bool on_device = false;

  host_workspace(const Policy& policy, Steps& steps) : policy_(policy), steps_(steps) {}

  const Policy& policy() const { return policy_; }
  static bool is_cuda_aware() { return false; }

  template <class T>
  T* take(int64_t count) {
    return steps_.template take<T>(count);
  }

  template <class T>
  T* take_on_host(int64_t count) {
    return take<T>(count);
  }

  template <class T>
  T* take_for_mpi(int64_t count, bool /*is_direct*/) {
    return take<T>(count);
  }

  template <class State, class Merger>
  static void clear(State* states, int64_t count, const Merger& rule) {
    std::uninitialized_fill_n(states, count, rule.identity());
  }

  template <class State, class Merger>
  static void merge(State* states, int64_t rows, int64_t pitch, int64_t count, const Merger& rule) {
    mpi::merge_pairwise(states, rows, pitch, count, rule);
  }

  static void copy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
  static void wait() {}

 private:
  const Policy& policy_;
  Steps& steps_;
};

template <class State, class Merger>
struct clear_state {
  State* states;
  Merger rule;

  STREW_DETAIL_INLINE void operator()(int64_t k) const { states[k] = rule.identity(); }
};

/// A thread merges one column, so that a warp reads neighbouring states.
template <class State, class Merger>
struct merge_column {
  State* states;
  int64_t rows;
  int64_t pitch;
  Merger rule;

  STREW_DETAIL_INLINE void operator()(int64_t k) const { mpi::merge_pairwise(states + k, rows, pitch, 1, rule); }
};

/// `Call` is the back end's phased_call. States are cleared and merged on the device, even where they travel through
/// the host, since a reducer may have only device code.
template <class Call>
class device_workspace {
 public:
  static constexpr bool on_device = true;

  template <class Policy>
  explicit device_workspace(const Policy& policy) : call_(policy) {}

  const Call& policy() const { return call_; }
  static bool is_cuda_aware() { return takes_device_pointers(); }

  /// Ends the dry run, in which all but take_on_host give null. Returns false under scratch_bytes.
  bool start() { return call_.start(); }

  template <class T>
  T* take(int64_t count) {
    return call_.template take<T>(count);
  }

  /// Pageable, since pinning a buffer for one call costs more than it saves.
  template <class T>
  T* take_on_host(int64_t count) {
    constexpr std::align_val_t alignment{alignof(T)};
    owned_memory block(::operator new(static_cast<size_t>(count) * sizeof(T), alignment),
                       {[](void* memory) { ::operator delete (memory, std::align_val_t{alignof(T)}); }, nullptr});
    return static_cast<T*>(on_host_.emplace_back(std::move(block)).get());
  }

  template <class T>
  T* take_for_mpi(int64_t count, bool is_direct) {
    if (is_direct) return call_.template take_exportable<T>(count);
    return call_.is_dry_run() ? nullptr : take_on_host<T>(count);
  }

  template <class State, class Merger>
  void clear(State* states, int64_t count, const Merger& rule) const {
    call_.for_each(count, clear_state<State, Merger>{states, rule});
  }

  template <class State, class Merger>
  void merge(State* states, int64_t rows, int64_t pitch, int64_t count, const Merger& rule) const {
    call_.for_each(count, merge_column<State, Merger>{states, rows, pitch, rule});
  }

  void copy(void* to, const void* from, size_t bytes) const { call_.copy(to, from, bytes); }
  void wait() const { call_.wait(); }

  /// Sets the device's own count of the positions, which the kernels of partial results read.
  void set_position(position_span* counted, int64_t position) const {
    backend<Call>::run(call_, {}, [&](auto& steps) { steps.counter(counted).restart(position); });
  }

 private:
  std::vector<owned_memory> on_host_;  // Outlives call_, whose destructor waits for the copies.
  Call call_;
};

}  // namespace strew::detail::mpi
