// Replaces some facts of the processor before a test program starts. Each program builds this file with its own flags,
// since with the headers alone, each set of flags has facts of its own.

#include "strew/cpu/base/processor.hpp"

namespace strew_test {
namespace {

[[maybe_unused]] const bool is_processor_assumed = [] {
  strew::detail::cpu::processor facts = strew::detail::cpu::this_processor();
  facts.streams_large_outputs = true;  // Or what the tests cover would depend on the machine.
#if !defined(STREW_TEST_USERS_TASKS)
  facts.has_free_tasks = true;  // Or small inputs would be cut in few places.
#endif
  strew::detail::cpu::assume_processor(facts);
  return true;
}();

}  // namespace
}  // namespace strew_test
