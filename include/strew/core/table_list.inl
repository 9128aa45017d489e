// The checks of tables. Overlaps are found among sorted spans, so that a call need not compare all pairs.
#pragma once

#include <cstdlib>

#include "arguments.hpp"
#include "overlap.inl"
#include "table_list.hpp"

namespace strew::detail {

/// The memory of a table. It must stay where it is.
struct table_footprint {
  geometry shape;
  footprint memory;

  table_footprint(const table_list& tables, int64_t feature)
      : memory{"a table", tables[feature].first, tables.element_bytes, &shape} {
    const table_ref& table = tables[feature];
    shape = {
        2, {table.rows, tables.is_quantized ? table.row_stride : table.width}, {table.row_stride, table.column_stride}};
  }
  table_footprint(const table_footprint&) = delete;
};

/// A feature whose table overlaps an array, or -1.
inline int64_t find_overlap(const table_list& tables, const footprint& array) {
  const byte_range range(array);
  const table_span* const first = tables.spans.data();
  const table_span* span = first;
  for (size_t left = range.is_empty ? 0 : tables.spans.size();
       left > 0;) {  // Finds the first that starts after the array.
    const size_t half = left / 2;
    const bool is_before = span[half].first <= range.last;
    span += is_before ? half + 1 : 0;
    left = is_before ? left - half - 1 : half;
  }
  while (span != first && (--span)->reach >= range.first) {
    if (span->last >= range.first && overlaps(array, table_footprint(tables, span->feature).memory))
      return span->feature;
  }
  return -1;
}

STREW_DETAIL_COMPILED void add_table(table_list& tables, const void* first, const geometry& shape) {
  if (shape.rank > 2) {
    fail<shape_error>(
        {"the table of feature ", tables.size(), " has shape ", to_text(shape), ", but must be [rows, width]"});
  }
  const int64_t width = shape.rank == 1 ? 1 : shape.extent[1];
  // Strides that reach no element are all alike, so that equal views have equal refs.
  tables.refs.push_back({const_cast<void*>(first), width, shape.extent[0] > 1 ? shape.stride[0] : width,
                         width > 1 ? shape.stride[1] : 1, shape.extent[0]});
}

/// Lists the distinct tables by address, and gives each feature its owner.
inline void find_owners(table_list& tables) {
  std::vector<table_span> all;
  for (int64_t feature = 0; feature < tables.size(); ++feature) {
    const table_footprint table(tables, feature);
    if (overlaps_itself(table.shape)) {
      fail<shape_error>({"the table of feature ", feature, " overlaps itself: extents ", to_text(table.shape),
                         " with strides ", to_text(table.shape.stride, 2), " reach an element twice"});
    }
    const byte_range range(table.memory);
    tables.refs.data()[feature].owner = feature;
    if (!range.is_empty) all.push_back({range.first, range.last, range.last, feature});
  }
  if (all.empty()) return;
  // std::sort would cost every file the parsing of <algorithm>.
  std::qsort(all.data(), all.size(), sizeof(table_span), [](const void* left, const void* right) {
    const auto& a = *static_cast<const table_span*>(left);
    const auto& b = *static_cast<const table_span*>(right);
    if (a.first != b.first) return a.first < b.first ? -1 : 1;
    return a.feature < b.feature ? -1 : int{a.feature > b.feature};
  });

  std::vector<table_span>& spans = tables.spans;
  for (table_span span : all) {
    table_ref& table = tables.refs.data()[span.feature];
    const table_footprint own(tables, span.feature);
    const int64_t other = find_overlap(tables, own.memory);
    if (other < 0) {
      if (!spans.empty()) span.reach = greatest(span.last, spans.back().reach);
      spans.push_back(span);
    } else if (is_same_array(own.memory, table_footprint(tables, other).memory) && table.width == tables[other].width) {
      table.owner = other;
    } else {
      fail<shape_error>({"the tables of features ", least(other, span.feature), " and ", greatest(other, span.feature),
                         " overlap: features share a table only by naming the same view"});
    }
  }
}

STREW_DETAIL_COMPILED void check_tables(table_list& tables) {
  find_owners(tables);
  std::vector<int64_t> places(tables.refs.size() + 1);  // For a counting sort by owner
  uint64_t pack_bits = 0;
  for (int64_t feature = 0; feature < tables.size(); ++feature) {
    table_ref& table = tables.refs.data()[feature];
    table.first_column = std::exchange(tables.columns, capped_sum(tables.columns, table.width));
    table.first_key = table.owner == feature ? std::exchange(tables.keys, capped_sum(tables.keys, table.rows))
                                             : tables[table.owner].first_key;
    tables.widest = greatest(tables.widest, table.width);
    tables.has_unit_columns = tables.has_unit_columns && table.column_stride == 1;
    pack_bits |= static_cast<uint64_t>(table.width);
    if (!tables.is_quantized) {
      pack_bits |= static_cast<uint64_t>(table.row_stride) |
                   reinterpret_cast<std::uintptr_t>(table.first) / static_cast<uint64_t>(tables.element_bytes);
    }
    ++places.data()[table.owner + 1];
  }
  if (tables.keys == size_limit || tables.columns == size_limit)
    fail<shape_error>({"the tables have 2^62 rows or columns in all, which is too many"});
  tables.widest_pack = static_cast<int64_t>(pack_bits & (0 - pack_bits));

  for (size_t k = 1; k < places.size(); ++k) places[k] += places[k - 1];
  tables.by_owner.resize(tables.refs.size());
  for (int64_t feature = 0; feature < tables.size(); ++feature)
    tables.by_owner.data()[places.data()[tables[feature].owner]++] = feature;
}

STREW_DETAIL_COMPILED void check_apart(const footprint& array, const table_list& tables, const char* name) {
  const int64_t feature = find_overlap(tables, array);
  if (feature >= 0)
    fail<shape_error>({array.name, " overlaps the ", name, " of feature ", feature, ": each needs memory of its own"});
}

STREW_DETAIL_COMPILED void check_apart(const table_list& state, const table_list& other, const char* other_name) {
  for (const table_span& span : state.spans) {
    table_footprint table(state, span.feature);
    table.memory.name = "the optimiser's state";
    check_apart(table.memory, other, other_name);
  }
}

STREW_DETAIL_COMPILED void check_state(const table_list& state, const table_list& tables, bool is_for_rows) {
  if (state.size() != tables.size())
    fail<shape_error>({"the optimiser has a state for ", state.size(), " features, but there are ", tables.size()});
  for (int64_t feature = 0; feature < tables.size(); ++feature) {
    const table_ref& table = tables[feature];
    const int64_t given[] = {state[feature].rows, state[feature].width};
    const int64_t needed[] = {table.rows, is_for_rows ? 1 : table.width};
    if (given[0] != needed[0] || given[1] != needed[1]) {
      fail<shape_error>({"the optimiser's state of feature ", feature, " has shape ", to_text(given, 2),
                         ", but must be ", to_text(needed, 2)});
    }
    if (table.width > 0 && state[feature].owner != table.owner) {
      fail<shape_error>({"features ", least(table.owner, state[feature].owner), " and ", feature,
                         " must share both their table and the optimiser's state, or neither"});
    }
  }
  check_apart(state, tables, "table");
}

/// Throws if an array whose order alone tells the bags has several axes, and does not start with the features.
inline void check_feature_major(const char* name, const geometry& shape, int64_t features, int64_t batch) {
  int axis = 0;
  while (axis + 1 < shape.rank && shape.extent[axis] == 1) ++axis;
  const int64_t first = shape.extent[axis];
  if (features < 2 || batch < 2 || first == shape.size() || first == features ||
      first == capped_product(features, batch))
    return;
  fail<shape_error>({name, " has shape ", to_text(shape), ", but must go feature by feature, as in [", features, ", ",
                     batch, "]: transpose it"});
}

STREW_DETAIL_COMPILED bags_problem check_bags(const table_list& tables, group_spec bags, const geometry& ids,
                                              const footprint& samples, const settings& asked) {
  const geometry& shape = *samples.shape;
  if (shape.rank != 2 || shape.extent[1] != tables.columns) {
    fail<shape_error>({samples.name, " has shape ", to_text(shape), ", but must be [batch, ", tables.columns,
                       "], the sum of the tables' widths", shape.rank == 1 ? needs_a_view : ""});
  }
  if (asked.dim.value_or(0) != 0)
    fail<shape_error>({"dim is ", *asked.dim, ", but bags take the rows of their tables"});
  const int64_t batch = shape.extent[0];
  if (bags.kind == group_kind::size) check_feature_major("ids", ids, tables.size(), batch);
  if (bags.shape.rank > 1) {
    if (!is_per_item(bags.kind)) check_feature_major(argument_name(bags.kind), bags.shape, tables.size(), batch);
    if (bags.dim || !bags.shape.is_row_major()) {
      fail<shape_error>({argument_name(bags.kind), " has shape ", to_text(bags.shape),
                         ", but must list the bags of all features in one line"});
    }
    bags.shape = vector_geometry(bags.shape.size(), 1);
  }

  const int64_t count = capped_product(tables.size(), batch);
  const int64_t entries = count + (bags.kind == group_kind::offsets ? 1 : 0);
  if (!is_per_item(bags.kind) && bags.kind != group_kind::size && bags.shape.extent[0] != entries) {
    fail<shape_error>({argument_name(bags.kind), " has ", bags.shape.extent[0], " entries, but ", tables.size(),
                       " features and a batch of ", batch, " need ", entries});
  }
  geometry items;
  items.extent[0] = ids.size();
  bags_problem call{tables, make_grouping(bags, asked, items, 0, count), asked};
  call.bags.batch = count == 0 ? 0 : batch;
  return call;
}

}  // namespace strew::detail
