// Stops at: calling a .*__host__ function.*operator.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct descend {
  float operator()(float weight, float gradient) const { return weight - gradient; }
};

void misuse(const strew::table_set<float, true>& tables, strew::view<int> ids, strew::view<float> grad_out) {
  strew::embedding_bags_update(strew::cuda::par, tables, ids, strew::by_size(2), grad_out, descend{});
}
