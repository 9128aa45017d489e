// Stops at: attention_backward needs strew::outputs.out, stats. of the forward call

#include <strew/strew.hpp>

void misuse(strew::view<float> scores, strew::view<float> values, strew::view<float> out, strew::view<float> grad) {
  strew::attention_backward(strew::par, strew::tracked(scores, grad), values, strew::by_size(1), out, out);
}
