// Stops at: needs an allocator of device memory

#include <strew/cuda.cuh>

void misuse(void* buffer) { static_cast<void>(strew::cuda::par.with(buffer)); }
