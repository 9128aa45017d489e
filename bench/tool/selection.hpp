// From the lists on the command line to cases.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tool/arguments.hpp"
#include "tool/cases.hpp"

namespace strew::bench {

// Every combination that makes sense, width by width, with those that compute the same thing next to each other.
// Throws usage_error if a name on the command line is in none.
std::vector<timed_case> choose_cases(const arguments& args);

// Removes the cases that are not built. Returns a message that says how to build them, or nothing if all are.
std::string drop_unbuilt(std::vector<timed_case>& cases, const std::function<bool(const timed_case&)>& is_built);

}  // namespace strew::bench
