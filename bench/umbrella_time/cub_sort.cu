#include <cub/device/device_radix_sort.cuh>

#if WITH_STREW
#include <strew/cuda.cuh>
#endif

cudaError_t sort(void* scratch, std::size_t& bytes, cub::DoubleBuffer<unsigned>& keys,
                 cub::DoubleBuffer<unsigned>& values, unsigned count) {
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count);
}
