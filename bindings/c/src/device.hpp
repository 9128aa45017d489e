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

// All calls but this one start with a strew_how, or with another call.
template <class Call>
inline constexpr bool has_policy = !std::is_same_v<Call, strew_quantize_call>;

template <class Call>
auto how_of(const Call& call) -> decltype((call.how)) {
  return call.how;
}

template <class Call>
auto how_of(const Call& call) -> decltype((call.forward.how)) {
  return call.forward.how;
}

// Calls body(). Under strew_cuda, the call's device is current meanwhile.
template <class Call, class Body>
void on_device_of([[maybe_unused]] const Call& call, const Body& body) {
  if constexpr (has_policy<Call>) {
    if (const strew_how& how = how_of(call); how.policy == strew_cuda) return runtime_of_cuda().on_device(how, body);
  }
  body();
}

}  // namespace strew::c
