// A call of several verbs between which the host does other work, such as talking to other processes.
#pragma once

#include <vector>

#include "context.cuh"
#include "warp.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// One thread for each index.
template <class Function>
STREW_DETAIL_KERNEL void for_each_index(int64_t count, Function function) {
  if (const int64_t index = thread_index(); index < count) function(index);
}

/// Stands in for the policy of the verbs that it runs. They share one block of scratch, and none of them throws a fault
/// that the device has kept from an earlier one.
///
/// The owner goes through all phases as a dry run, calls start(), and goes through them again.
class phased_call {
 public:
  using error_type = cuda_error;

  /// `where` must outlive this.
  explicit phased_call(const any_policy& where) : where_(where), ctx_(where.config, true) {}
  phased_call(const phased_call&) = delete;

  /// Waits for the stream, since an error of the host's may end the call while kernels still use the scratch.
  ~phased_call() {
    if (!ctx_.is_dry_run) cudaStreamSynchronize(ctx_.config.stream);
  }

  /// For the back end's queries, which are calls of their own.
  operator const any_policy&() const { return where_; }  // NOLINT(google-explicit-constructor)

  /// Throws if the stream is being captured. A graph could not replay the host's work.
  void refuse_capture(const char* advice) const {
    if (ctx_.config.measured == nullptr) gpu::refuse_capture(ctx_.config.stream, advice);
  }

  /// Ends the dry run, as context::start does.
  bool start() {
    ctx_.checks = true;  // Any of the verbs may have faults to keep.
    return ctx_.start();
  }

  bool is_dry_run() const { return ctx_.is_dry_run; }

  /// The context for one verb.
  context& enter(bool checks) const {
    ctx_.checks = checks;
    return ctx_;
  }

  template <class T>
  T* take(int64_t count) {
    return ctx_.scratch.take<T>(count);
  }

  /// Scratch that another library may export to other processes. CUDA's IPC handles do not cover memory pools, so it
  /// comes from cudaMalloc where other scratch would come from strew's pool.
  template <class T>
  T* take_exportable(int64_t count) {
    const launch_config& config = ctx_.config;
    if (config.scratch || config.has_buffer || config.measured != nullptr) return take<T>(count);
    if (ctx_.is_dry_run) return nullptr;
    exportable_.push_back(allocate_owned(static_cast<size_t>(capped_product(count, sizeof(T))), config));
    return static_cast<T*>(exportable_.back().get());
  }

  /// Calls function(k) on the device for each k below `count`.
  template <class Function>
  void for_each(int64_t count, const Function& function) const {
    ctx_.launch(for_each_index<Function>, count, count, function);
  }

  /// Copies in the order of the stream. Either side may be in host memory.
  void copy(void* to, const void* from, size_t bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, ctx_.config.stream), "copying scratch");
  }

  void wait() const { ctx_.wait(); }

 private:
  any_policy where_;
  mutable context ctx_;  // Verbs take their policy as a constant.
  std::vector<owned_memory> exportable_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
