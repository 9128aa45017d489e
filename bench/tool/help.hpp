#pragma once

#include <ostream>

namespace strew::bench {

// Of strew-bench's own flags.
void print_usage(std::ostream& out);

}  // namespace strew::bench
