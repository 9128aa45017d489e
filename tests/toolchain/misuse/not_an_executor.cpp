// Stops at: executor must be callable

#include <strew/strew.hpp>

void misuse() { static_cast<void>(strew::par.on(4)); }
