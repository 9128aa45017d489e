// The back end of this file's kernels: CUDA if nvcc compiles it, and else the CPU. Each gives policy_of, and the types
// that its handles hold. A table set's is table_set<T, plan_type::on_device>.
#pragma once

#if defined(__CUDACC__)
#include "cuda_backend.cuh"
#else
#include "cpu_backend.hpp"
#endif
