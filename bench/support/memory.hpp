#pragma once

#include <string>

namespace strew::bench {

// The machine's memory in bytes, or the limit of a container or of ulimit -v. Sizes here are doubles, so that a product
// of absurd sizes cannot overflow.
double physical_memory();

// Throws if `bytes` cannot fit in this machine. Asking the allocator would not tell, because systems overcommit.
void require_memory(double bytes, const std::string& purpose);

}  // namespace strew::bench
