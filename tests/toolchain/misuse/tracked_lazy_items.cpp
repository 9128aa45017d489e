// Stops at: Track the arrays inside lazy items

#include <strew/strew.hpp>

void misuse(strew::view<float> x, strew::view<float> grad) { strew::tracked(strew::relu(x), grad); }
