// Stops at: embedding_bags_update takes the reducer sum, mean or sqrt_n

#include <strew/strew.hpp>

void misuse(const strew::table_set<float>& tables, strew::view<int> ids, strew::view<float> grad_out) {
  strew::embedding_bags_update(strew::par, tables, ids, strew::by_size(2), grad_out, strew::sgd(0.1), strew::max{});
}
