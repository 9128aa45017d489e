// One call, as a fuzzer's bytes describe it: see `fuzz`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace strew_test::stress {

// Later bytes change nothing.
inline constexpr std::size_t fuzz_input_bytes = 512;

struct fuzz_outcome {
  std::string verb;
  bool was_valid;
  std::string fault;  // Empty if a valid call gave the reference's result, or another a strew::error and lost nothing
};

fuzz_outcome fuzz_call(std::string_view input);

}  // namespace strew_test::stress
