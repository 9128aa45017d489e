// Stops at: integer type

#include <strew/strew.hpp>

void misuse(strew::view<float> table, strew::view<float> ids) { strew::gathered(table, ids); }
