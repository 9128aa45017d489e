// The click model on the CPU.

#include "click_model.hpp"

#include <vector>

int main() { compare_losses<std::vector>(strew::par); }
