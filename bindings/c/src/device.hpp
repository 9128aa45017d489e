// How the entry points, which nvcc does not compile, reach the CUDA runtime.
#pragma once

#include <functional>
#include <stdexcept>
#include <type_traits>

#include "strew_c.h"

namespace strew::c {

struct cuda_runtime {
  void (*on_device)(const strew_how&, const std::function<void()>& body);
  void (*synchronize)(const strew_how&);
};

// strew_cuda.cu sets it when the library loads.
inline const cuda_runtime* linked_cuda = nullptr;

inline const cuda_runtime& runtime_of_cuda() {
  if (linked_cuda != nullptr) return *linked_cuda;
  throw std::invalid_argument("this build has no CUDA; list kernels that end in -cuda in STREW_C_KERNELS");
}

template <class Call, class = void>
inline constexpr bool has_policy = false;
template <class Call>
inline constexpr bool has_policy<Call, std::void_t<decltype(Call::how)>> = true;

// Calls body(). Under strew_cuda, the call's device is current meanwhile.
template <class Call, class Body>
void on_device_of([[maybe_unused]] const Call& call, const Body& body) {
  if constexpr (has_policy<Call>) {
    if (call.how.policy == strew_cuda) return runtime_of_cuda().on_device(call.how, body);
  }
  body();
}

}  // namespace strew::c
