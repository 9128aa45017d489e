// The kernels and host code of the CUDA back end that do not depend on the user's types. A program that defines
// STREW_CUDA_SEPARATE_COMPILATION in its CUDA files includes this header in exactly one, which it builds for the same
// architectures and default stream. CMake's strew::cuda_compiled does both.
#pragma once

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#error "strew: <strew/src.cuh> needs STREW_CUDA_SEPARATE_COMPILATION, defined for every CUDA file that uses strew."
#endif

#include "cuda/checks/error_reporter.inl"
#include "cuda/groups/any_groups.inl"
#include "cuda/groups/build_merge_path.inl"
#include "cuda/groups/column_sorter.inl"
#include "cuda/groups/compact.inl"
#include "cuda/groups/convert.inl"
#include "cuda/groups/distinct.inl"
#include "cuda/groups/keyed_plan.inl"
#include "cuda/groups/largest_entry.inl"
#include "cuda/groups/list_plan.inl"
#include "cuda/groups/make_plan.inl"
#include "cuda/groups/prefix_sums.inl"
#include "cuda/groups/sort.inl"
#include "cuda/kernels/gather_job.inl"
#include "cuda/kernels/position_counter.inl"
#include "cuda/runtime/context.inl"
#include "cuda/tables/row_runs.inl"
