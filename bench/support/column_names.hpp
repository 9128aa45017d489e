// What the lines above an edge list call its columns.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/edge_layout.hpp"
#include "support/fields.hpp"

namespace strew::bench {

struct column_names {
  fields names;
  bool is_comment;  // so it may be prose that happens to have a word for each column
};

// Those of the headers and comments in `lines` that have a name for each field of `edge`, the nearest first.
std::vector<column_names> names_that_fit(const std::vector<std::string_view>& lines, std::string_view edge,
                                         char separator);

// If there is one name for the source and one for the target.
std::optional<edge_columns> columns_by_name(const fields& names);

// A measure is a weight, a time or the like, which may look like an id.
enum class column_role { unknown, source, target, measure };

// What a name says without help from the others, as "src" does and "v" does not.
column_role role_of(std::string_view name);

}  // namespace strew::bench
