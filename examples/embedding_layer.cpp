// The embedding layer on the CPU.

#include "embedding_layer.hpp"

#include <vector>

int main() { run_layer<std::vector>(strew::par); }
