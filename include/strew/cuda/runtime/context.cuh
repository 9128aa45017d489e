// Runs the host side of a call twice: a dry run that only adds up scratch, then for real, in one allocation.
// So nothing has been launched when memory runs out, and the scratch query cannot disagree with the call.
#pragma once

#include <memory>
#include <optional>

#include "arena.cuh"
#include "memory_pool.cuh"
#include "policy.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The stream and the scratch of one call. In a dry run, it launches and writes nothing.
class context {
 public:
  launch_config config;
  bool checks;  // Not unchecked()
  bool is_dry_run = true;
  bool has_waited = false;  // Since the last launch
  arena scratch;

  context(const launch_config& given, bool is_checked) : config(given), checks(is_checked) {}

  /// Ends the dry run, and allocates the scratch that it took. Returns false under scratch_bytes, which ends the call.
  STREW_DETAIL_CUDA_COMPILED bool start();

  /// Throws in the dry run if the device cannot reach `address`. Arrays in scratch are null then, and so pass.
  STREW_DETAIL_CUDA_COMPILED void check_argument(const char* name, const void* address) const;

  /// Starts at least `threads` threads, in blocks of block_size along x.
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), int64_t threads,
              const typename type_tag<Parameters>::type&... arguments) const {
    const void* addresses[] = {&arguments...};
    launch_erased(reinterpret_cast<const void*>(kernel), threads, addresses);
  }

  STREW_DETAIL_CUDA_COMPILED void fill(void* memory, int byte, int64_t bytes) const;

  /// Waits for the stream, and reads a value that its kernels have left.
  template <class T>
  T fetch(const T* on_device) {
    T value{};
    fetch_bytes(&value, on_device, sizeof(T));
    return value;
  }

  STREW_DETAIL_CUDA_COMPILED void wait() const;

 private:
  STREW_DETAIL_CUDA_COMPILED void* allocate_scratch(size_t bytes);
  STREW_DETAIL_CUDA_COMPILED void launch_erased(const void* kernel, int64_t threads, const void** arguments) const;
  STREW_DETAIL_CUDA_COMPILED void fetch_bytes(void* to, const void* on_device, size_t bytes);

  // At most one of these owns the scratch.
  std::optional<pool_block> from_pool_;
  std::shared_ptr<void> from_allocator_;
};

/// Calls work(context) for the dry run and then for real.
template <class Work>
void run(const any_policy& where, bool checks, const Work& work) {
  context ctx(where.config, checks);
  work(ctx);
  if (!ctx.start()) return;
  work(ctx);
  if (where.config.waits && !ctx.has_waited) ctx.wait();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "context.inl"
#endif
