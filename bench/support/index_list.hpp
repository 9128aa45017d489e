// An index as text: an id in each line.
#pragma once

#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// Whether the first two lines after any headers each hold one id.
bool is_index_list(text_file file);

graph read_index_list(text_file& file);

}  // namespace strew::bench
