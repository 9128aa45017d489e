// Runs the host side of a call twice: a rehearsal that only adds up scratch, then for real, in one allocation.
// So nothing has been launched when memory runs out, and the scratch query cannot disagree with the call.
#pragma once

#include <cstdint>
#include <optional>

#include "reachable.cuh"
#include "scratch.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct context {
  launch_config config;
  bool checks;  // Not unchecked()
  bool is_dry_run = true;
  bool has_waited = false;
  arena scratch = {};

  /// What an earlier step took from scratch is still null.
  void check_argument(const char* name, const void* address) const {
    if (address != nullptr && checks && is_dry_run && config.measured == nullptr) {
      check_reachable(name, address, config.stream);
    }
  }

  /// Starts at least `threads` threads, in blocks of block_size along x.
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), int64_t threads,
              const typename type_tag<Parameters>::type&... arguments) const {
    const void* addresses[] = {&arguments...};
    launch_erased(reinterpret_cast<const void*>(kernel), threads, addresses);
  }

  void fill(void* memory, int byte, int64_t bytes) const {
    if (is_dry_run || bytes == 0) return;
    check(cudaMemsetAsync(memory, byte, static_cast<size_t>(bytes), config.stream), "clearing scratch");
  }

  /// Waits for the stream, and reads a value that its kernels have left.
  template <class T>
  T fetch(const T* on_device) {
    T value{};
    check(cudaMemcpyAsync(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost, config.stream), "running a call");
    wait_if_busy();  // A copy to pageable memory has waited already, unless the driver chose otherwise.
    has_waited = true;
    return value;
  }

  void wait() const { check(cudaStreamSynchronize(config.stream), "running a call"); }

  void wait_if_busy() const {
    if (cudaStreamQuery(config.stream) != cudaSuccess) wait();
  }

  void refuse_capture(const char* advice) const { gpu::refuse_capture(config.stream, advice); }

  /// Throws the fault that the device has kept, if any, and has it keep this call's if no one else is to be told.
  /// This comes before any launch, so a call that throws another's fault has done nothing. A call that waits anyway
  /// does so here too, to hear from all the work before it on its stream.
  void exchange_faults() {
    device_state& device = state_of(current_device());
    if (config.waits && may_keep_faults(device)) wait_if_busy();
    throw_kept_fault(device, "an earlier call's ");
    if (checks && !config.waits && config.status == nullptr) config.status = mapped_slot(device);
  }

 private:
  void launch_erased(const void* kernel, int64_t threads, const void** arguments) const {
    const int64_t blocks = divide_up(threads, block_size);
    if (blocks > INT32_MAX) fail<error>({"a call needs ", blocks, " blocks, which is more than one grid holds"});
    if (is_dry_run || blocks == 0) return;
    check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(block_size), const_cast<void**>(arguments),
                           0, config.stream),
          "launching a kernel");
  }
};

/// Calls work(context) for the rehearsal and then for real.
template <class Source, class Work>
void run(const policy<Source>& where, bool checks, const Work& work) {
  const auto& [config, source] = access::inside(where);
  context ctx{config, checks};
  work(ctx);
  const size_t bytes = ctx.scratch.bytes();
  if (config.measured != nullptr) {
    *config.measured = greatest(*config.measured, bytes);
    return;
  }
  if (config.waits) ctx.refuse_capture("use strew::cuda::par_nosync");
  ctx.exchange_faults();

  std::optional<scratch_block<Source>> block;
  if (bytes > 0) {
    void* memory = block.emplace(source, bytes, config.stream).memory();
    if (memory == nullptr) check_allocation(cudaErrorMemoryAllocation, bytes);
    if constexpr (!std::is_same_v<Source, stream_ordered>) ctx.check_argument("scratch", memory);
    ctx.scratch = arena(memory, config.allocate_array);
  }
  ctx.is_dry_run = false;
  work(ctx);
  if (config.waits && !ctx.has_waited) ctx.wait();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
