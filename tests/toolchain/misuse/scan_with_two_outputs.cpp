// Stops at: a scan has one output

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> positions) {
  strew::inclusive_scan(strew::seq, items, strew::by_size(2), strew::outputs(items, positions), strew::argmax{});
}
