// strew-memory: what weighted_scatter and attention need beyond their arguments, against the temporaries that they
// spare. The status is 1 if a result is wrong or a target is missed.
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "measure.hpp"

int main() try {
  const bool met = strew::bench::weighted_scatter_meets_target();
  std::printf("\n");
  return strew::bench::attention_meets_target() && met ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "strew-memory: %s\n", error.what());
  return EXIT_FAILURE;
}
