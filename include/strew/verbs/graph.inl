// The shape checks of make_graph.
#pragma once

#include "graph.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_edges(const geometry& source, const geometry& target, int64_t source_count,
                                       int64_t target_count) {
  if (source.rank != 1 || target.rank != 1 || source.extent[0] != target.extent[0]) {
    fail<shape_error>({"source has shape ", to_text(source), " and target ", to_text(target),
                       ": they must be vectors with an id for each edge"});
  }
  checked_count("the number of nodes", source_count);
  checked_count("the number of nodes", target_count);
}

STREW_DETAIL_COMPILED grouping node_grouping(group_kind kind, const geometry& ids, int64_t count, const char* name) {
  grouping grouped = standalone_grouping({kind, ids, count, std::nullopt}, {});
  grouped.name = name;
  return grouped;
}

}  // namespace strew::detail
