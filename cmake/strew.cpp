// The one source file of strew::compiled.
#include <strew/src.hpp>
