// The checks of a table's rows.
#pragma once

#include "looked_up.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t known_table_rows(std::optional<int64_t> count) {
  if (!count) fail<shape_error>({"a table that is expanded by offsets, starts or lengths does not tell its rows"});
  return *count;
}

STREW_DETAIL_COMPILED void check_graph_table(int64_t table_rows, int64_t needed, const char* rows_name, int64_t edges,
                                             const item_site& site) {
  if (table_rows != needed) {
    fail<shape_error>(
        {"the table has ", table_rows, " rows along axis ", site.axis, ", but the graph has ", needed, " ", rows_name});
  }
  if (edges != site.count) fail<shape_error>({"the graph has ", edges, " edges, but there are ", site.count, " items"});
}

}  // namespace strew::detail
