// The bodies of all that does not depend on the user's types. A program that defines STREW_SEPARATE_COMPILATION in all
// its files includes this header in exactly one. CMake's strew::compiled does both.
#pragma once

#if !defined(STREW_SEPARATE_COMPILATION)
#error "strew: <strew/src.hpp> needs STREW_SEPARATE_COMPILATION, defined for every file that uses strew."
#endif

#include "strew.hpp"
