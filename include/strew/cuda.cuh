// strew: scatter and segment reductions. This header has everything for the CPU and for CUDA, and needs nvcc.
#pragma once

#include "strew.hpp"
// After it, so that strew.hpp's settings for nvcc cover the shared headers.
#include "cuda/backend.cuh"

namespace strew::detail {

template <>
inline constexpr bool has_host_plan<plan> = true;
template <>
inline constexpr bool has_host_plan<host_plan> = true;
template <>
inline constexpr bool has_host_plan<id_pointer> = true;
template <class Items, class Weights, bool KeepsWeight>
inline constexpr bool has_host_plan<weighted_items<Items, Weights, KeepsWeight>> =
    has_host_plan<type_list<Items, Weights>>;

}  // namespace strew::detail
