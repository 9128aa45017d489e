#include <strew/cuda.cuh>

#include "build.cuh"

namespace {

void sum(strew::view<float> items, strew::view<int> offsets, strew::view<float> out, strew::cuda::status* status) {
  strew::segment_csr(status != nullptr ? strew::cuda::par.report_to(*status) : strew::cuda::par_nosync, items, offsets,
                     out);
}

}  // namespace

build BUILD() {
  return {sum, [] { strew::cuda::synchronize(); }};
}
