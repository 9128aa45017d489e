// Stops at: braces would copy these tables

#include <vector>

#include <strew/strew.hpp>

void misuse(std::vector<float>& users, std::vector<float>& pages) { strew::make_tables(strew::par, {users, pages}); }
