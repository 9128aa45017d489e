// strew: scatter and segment reductions. This header has everything for the CPU.
#pragma once

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "strew needs C++17: build with -std=c++17 or later."
#endif

// Under a CPU policy, a user's reducer or iterator may be host-only. CUDA policies refuse those with an error instead.
#if defined(__NVCC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20011, 20013, 20014, 20015
#endif

// The verbs' lambdas capture the CUDA back end's steps, whose type is hidden from other shared libraries. Under CUDA
// 12, GCC warns of that.
#if defined(__NVCC__) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
#endif

#include "attention.hpp"
#include "backward.hpp"
#include "convert.hpp"
#include "copy.hpp"
#include "core/half.hpp"
#include "cpu/backend.hpp"
#include "dot.hpp"
#include "fused.hpp"
#include "fused_backward.hpp"
#include "gather.hpp"
#include "graph.hpp"
#include "items.hpp"
#include "order.hpp"
#include "partial.hpp"
#include "plan.hpp"
#include "quantize.hpp"
#include "reduce.hpp"
#include "reducers.hpp"
#include "scan.hpp"
#include "scatter.hpp"
#include "softmax.hpp"
#include "tables.hpp"
#include "update.hpp"

#if defined(__NVCC__) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
#if defined(__NVCC__)
#pragma nv_diagnostic pop
#endif
