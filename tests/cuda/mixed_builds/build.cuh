#pragma once

#include <strew/cuda/runtime/status.cuh>

// The calls of sum.cu, as compiled with one set of flags. Without a status, `sum` does not wait.
struct build {
  void (*sum)(strew::view<float> items, strew::view<int> offsets, strew::view<float> out, strew::cuda::status* status);
  void (*synchronize)();
};

[[gnu::visibility("default")]] build sm_90();
[[gnu::visibility("default")]] build sm_75();
[[gnu::visibility("default")]] build per_thread();
