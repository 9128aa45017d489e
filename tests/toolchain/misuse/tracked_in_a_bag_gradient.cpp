// Stops at: For tracked arrays, call strew::reduce_backward

#include <strew/strew.hpp>

void misuse(strew::view<float> table, strew::view<int> ids, strew::view<float> grad) {
  strew::embedding_bag_backward(strew::par, strew::tracked(table, grad), ids, strew::by_size(1), strew::none, grad,
                                grad);
}
