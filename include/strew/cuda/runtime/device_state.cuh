// The back end's only global state. For each device, it has the slot that keeps a fault of the calls which neither wait
// nor have a status, and the memory pool for scratch.
//
// All files and shared libraries of a process share it, whatever their flags. It is never destroyed, so kernels and the
// destructors of static objects may use it while the process exits.
#pragma once

#include <mutex>
#include <new>
#include <optional>

#include "status.cuh"

namespace strew {
namespace detail::gpu {

struct device_state {
  int device;
  device_state* next;
  std::mutex mutex = {};       // For the members below, each of which is made when it is first needed
  error_slot* slot = nullptr;  // At its address on the host
  cudaMemPool_t pool = nullptr;
};

struct device_list {
  std::mutex mutex;
  device_state* first = nullptr;
};

STREW_DETAIL_VISIBILITY(default) inline device_list all_devices;

inline namespace STREW_DETAIL_ARCHITECTURES {

inline device_state& state_of(int device) {
  const std::lock_guard<std::mutex> lock(all_devices.mutex);
  device_state* state = all_devices.first;
  while (state != nullptr && state->device != device) state = state->next;
  if (state == nullptr) state = all_devices.first = new device_state{device, all_devices.first};
  return *state;
}

/// The slot of the current device, at the address that kernels use.
///
/// It is ordinary memory that has been registered, and not from cudaHostAlloc. So cudaDeviceReset takes away only the
/// registration, which shows here, and neither the memory nor a fault in it.
inline error_slot* mapped_slot(device_state& state) {
  constexpr size_t page = size_t{1} << 16;  // The largest in use. The slot shares none with what users register.
  const std::lock_guard<std::mutex> lock(state.mutex);
  if (state.slot == nullptr) state.slot = new (::operator new (page, std::align_val_t{page})) error_slot;
  if (attributes_of(state.slot).type == cudaMemoryTypeUnregistered) {
    const relaxed_capture relaxed;
    state.slot->drop_claim();
    check(cudaHostRegister(state.slot, page, cudaHostRegisterPortable | cudaHostRegisterMapped),
          "registering memory for the faults of par_nosync, which report_to(status) does without,");
  }
  void* mapped = nullptr;
  check(cudaHostGetDevicePointer(&mapped, state.slot, 0), "mapping memory for the faults of par_nosync");
  return static_cast<error_slot*>(mapped);
}

/// Whether any call or graph has been given the slot.
inline bool may_keep_faults(device_state& state) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  return state.slot != nullptr;
}

/// Empties the slot, and throws what it held, if anything.
inline void throw_kept_fault(device_state& state, const char* whose) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  const std::optional<error_info> kept = state.slot != nullptr ? state.slot->peek() : std::nullopt;
  if (!kept) return;
  state.slot->clear();
  kept->raise(whose);
}

/// The device of a stream. Before CUDA 12.8 a stream does not tell it, and this gives the current one.
inline int device_of([[maybe_unused]] cudaStream_t stream) {
#if CUDART_VERSION >= 12080
  if (int device = 0; cudaStreamGetDevice(stream, &device) == cudaSuccess) return device;
  cudaGetLastError();  // The driver is older than the toolkit.
#endif
  return current_device();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace detail::gpu

namespace cuda {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Waits for `stream`. Then, if its device has kept a fault from a call under par_nosync, throws what that call would
/// have thrown under par, and forgets it. Throws cuda_error if the stream has failed, or is being captured.
inline void synchronize(cudaStream_t stream = nullptr) {
  namespace gpu = detail::gpu;
  gpu::refuse_capture(stream, "synchronize after launching the graph");
  gpu::check(cudaStreamSynchronize(stream), "waiting for the stream");
  gpu::throw_kept_fault(gpu::state_of(gpu::device_of(stream)), "");
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace cuda
}  // namespace strew
