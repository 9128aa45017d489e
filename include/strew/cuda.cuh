// strew: scatter and segment reductions. This header has everything for the CPU and for CUDA, and needs nvcc.
#pragma once

#include "strew.hpp"
// After it, so that strew.hpp's settings for nvcc cover the shared headers.
#include "cuda/backend.cuh"
