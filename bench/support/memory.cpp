#include "support/memory.hpp"

#include <unistd.h>

#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace strew::bench {

double physical_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void require_memory(double bytes, const std::string& purpose) {
  if (bytes <= physical_memory()) return;
  std::ostringstream message;
  message << std::fixed << std::setprecision(1) << purpose << " would take " << bytes / 1e9
          << " GB of memory, and this machine has " << physical_memory() / 1e9 << " GB";
  throw std::runtime_error(message.str());
}

}  // namespace strew::bench
