// Stops at: tables serve only the back end that made them

#include <strew/cuda.cuh>

void misuse(const strew::table_set<float>& tables, strew::view<int> ids, strew::view<float> out) {
  strew::embedding_bags(strew::cuda::par, tables, ids, strew::by_size(2), out);
}
