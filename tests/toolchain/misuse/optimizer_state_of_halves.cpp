// Stops at: state must be writable float

#include <strew/strew.hpp>

void misuse(const strew::table_set<strew::half>& tables, const strew::table_set<strew::half>& sums,
            strew::view<int> ids, strew::view<float> grad_out) {
  strew::embedding_bags_update(strew::par, tables, ids, strew::by_size(2), grad_out, strew::adagrad(sums, 0.1));
}
