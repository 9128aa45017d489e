#pragma once

#include <cstdint>
#include <vector>

#include "support/assertions.hpp"
#include "support/buffer.hpp"
#include "support/fixture.hpp"

#include STREW_TEST_POLICIES

namespace strew_test {

using floats = std::vector<float>;
using ints = std::vector<int>;
using longs = std::vector<std::int64_t>;

// For tests of the interface itself, which spell out their calls.
class direct_test : public policy_test {
 protected:
  template <class T>
  static buffer<T> place(const std::vector<T>& values) {
    return {where(), values};
  }

  template <class Call>
  static void run(Call call) {
    with_policy(where(), call);
  }

  // What call(policy, out) makes of an output that holds `old`.
  template <class Call>
  static floats result(const floats& old, Call call) {
    const buffer<float> out = place(old);
    run([&](const auto& policy) { call(policy, out); });
    return out.read();
  }
};

}  // namespace strew_test
