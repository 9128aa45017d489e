#pragma once

#include <ostream>

namespace strew::bench {

// Prints the help, but for Google Benchmark's part.
void print_usage(std::ostream& out);

}  // namespace strew::bench
