#include <strew/cuda.cuh>

void SUM(strew::view<float> items, strew::view<int> offsets, strew::view<float> out, strew::cuda::status& status) {
  strew::segment_csr(strew::cuda::par.report_to(status), items, offsets, out);
}
