// Stops at: keys must be of an integer type

#include <strew/strew.hpp>

void misuse(strew::view<float> keys) { strew::make_plan(strew::par, strew::by_key(keys)); }
