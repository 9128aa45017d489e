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

// The names in each header or comment of `lines` that has a name for every field of `edge`, the nearest line first.
std::vector<column_names> names_that_fit(const std::vector<std::string_view>& lines, std::string_view edge,
                                         char separator);

// The columns of the source and the target, if exactly one name stands for each.
std::optional<edge_columns> columns_by_name(const fields& names);

// A measure is a weight, a time or the like, which may look like an id.
enum class column_role { unknown, source, target, measure };

// The role that a name gives its column on its own: "src" gives one, and "v" does not.
column_role role_of(std::string_view name);

}  // namespace strew::bench
