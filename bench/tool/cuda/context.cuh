#pragma once

#include <optional>
#include <strew/cuda.cuh>
#include <type_traits>

namespace strew::bench {

struct cuda_context {
  std::remove_const_t<decltype(cuda::par_nosync)> policy;
  std::optional<cuda::plan> plan;
  std::optional<strew::graph<cuda::plan>> graph;
};

}  // namespace strew::bench
