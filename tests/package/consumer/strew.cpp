// The one file of a project with copied headers that compiles the library's bodies.
#include <strew/src.hpp>
