#pragma once

#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// Whether a file has Matrix Market's banner, or its extension. The second lets a lost banner be reported.
bool is_matrix_market(text_file file);

// A coordinate file: each entry is an edge from its row to its column, whatever follows those two. A symmetric,
// skew-symmetric or hermitian file also gives the mirror image of each entry off the diagonal.
graph read_matrix_market(text_file& file);

}  // namespace strew::bench
