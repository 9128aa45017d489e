#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/staged_call.hpp"

namespace strew_test {

// Element by element, with NaN equal to NaN and +0 different from -0.
testing::AssertionResult identical(const tensor<number>& actual, const std::vector<number>& expected);

// Runs the call; checks its outputs, and that it wrote nothing between them. If the operation narrows and a result
// does not fit, checks the error instead.
testing::AssertionResult matches_reference(staged_call& call, const backend& where);

// The call throws exactly that type of error, with each of `fragments` in its message. A fragment does not match part
// of a longer number.
using fragments = std::vector<std::string>;
testing::AssertionResult throws_error(const std::function<void()>& call, const fragments& expected);
testing::AssertionResult throws_shape_error(const std::function<void()>& call, const fragments& expected);
testing::AssertionResult throws_index_error(const std::function<void()>& call, std::int64_t position,
                                            const fragments& expected);

}  // namespace strew_test
