#include "measure.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace strew::bench {
namespace {

// The process's peak memory. Unlike the allocator's count, it includes the threads' stacks.
double peak_resident_mebibytes() {
  rusage self{};
  getrusage(RUSAGE_SELF, &self);
#ifdef __APPLE__
  return static_cast<double>(self.ru_maxrss) / mebibyte;
#else
  return static_cast<double>(self.ru_maxrss) * 1024 / mebibyte;
#endif
}

bool print_row(const measured_call& call, int threads, double target_mebibytes) {
  call.prepare();
  memory_use scratch;
  const double before = peak_resident_mebibytes();
  call.run(threads, counting_allocator<std::byte>(scratch));
  const double growth = peak_resident_mebibytes() - before;

  const double allocated = static_cast<double>(scratch.peak) / mebibyte;
  const bool is_right = call.is_right();
  const bool fits = std::max(allocated, growth) < target_mebibytes;
  std::printf("%7d %13.2f %21.2f%s%s\n", threads, allocated, growth, fits ? "" : "  ABOVE THE TARGET",
              is_right ? "" : "  WRONG RESULT");
  return is_right && fits;
}

// Runs one measurement in a process of its own, since a process's peak memory never falls.
bool print_row_in_child(const measured_call& call, int threads, double target_mebibytes) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const bool met = print_row(call, threads, target_mebibytes);
    std::fflush(stdout);
    std::_Exit(met ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) {
    std::fprintf(stderr, "strew-memory: the measurement on %d threads did not finish\n", threads);
    return false;
  }
  return WEXITSTATUS(status) == EXIT_SUCCESS;
}

}  // namespace

bool meets_target(const measured_call& call, double target_mebibytes) {
  std::printf("Target for strew's extra memory: under %.0f MiB.\n\n", target_mebibytes);
  std::printf("threads   scratch MiB   peak RSS growth MiB\n");
  bool met = true;
  for (const int threads : {1, 2, 64}) met = print_row_in_child(call, threads, target_mebibytes) && met;
  return met;
}

}  // namespace strew::bench
