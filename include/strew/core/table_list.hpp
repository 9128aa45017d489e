// The tables of a model's features, with their type erased, and the checks of a call that takes them.
#pragma once

#include <atomic>
#include <vector>

#include "backend.hpp"
#include "overlap.hpp"

namespace strew::detail {

/// One feature's table, as kernels read it. The strides of a quantised one count bytes.
struct alignas(16) table_ref {
  void* first;
  int64_t width;
  int64_t row_stride;
  int64_t column_stride;
  int64_t rows;
  int64_t first_column = 0;  // Of the feature, in out
  int64_t first_key = 0;     // A key numbers a row among those of all distinct tables.
  int64_t owner = 0;         // The first feature that names this table
};

/// The memory of a distinct table.
struct table_span {
  std::uintptr_t first;
  std::uintptr_t last;
  std::uintptr_t reach;  // The last byte of this table, or of any that starts before it
  int64_t feature;
};

/// What make_tables keeps.
struct table_list {
  std::vector<table_ref> refs;
  int64_t element_bytes = 1;
  bool is_quantized = false;
  shared_owner temporaries;

  // check_tables finds these.
  std::vector<int64_t> by_owner;  // The features, with those that share a table side by side
  std::vector<table_span> spans;  // By their first bytes
  int64_t columns = 0;            // Of out
  int64_t keys = 0;
  int64_t widest = 0;
  int64_t widest_pack = 0;  // A power of two: all rows are made of aligned packs of so many columns
  bool has_unit_columns = true;

  /// The updates so far, from which stochastic rounding draws new noise for each. A device keeps its own count.
  mutable std::atomic<uint64_t> updates{0};

  owned_memory on_device = nullptr;  // A copy of `refs`, and then that count

  int64_t size() const { return static_cast<int64_t>(refs.size()); }
  const table_ref& operator[](int64_t feature) const { return refs.data()[feature]; }
};

/// Appends a table of rank 2, or of rank 1 as one column. Throws for any other.
void add_table(table_list& tables, const void* first, const geometry& shape);

/// Finds which features share a table. Throws if tables overlap in any other way.
void check_tables(table_list& tables);

/// Throws if an array overlaps one of the tables, which messages call `name`.
void check_apart(const footprint& array, const table_list& tables, const char* name);

/// Throws unless an optimiser's state suits the tables: in its shapes, and in which features share theirs.
void check_state(const table_list& state, const table_list& tables, bool is_for_rows);

/// Throws if two states overlap, or a state and the tables.
void check_apart(const table_list& state, const table_list& other, const char* other_name);

/// A call with many tables whose shapes have been checked. Bag f * batch + b is feature f of sample b.
struct bags_problem {
  const table_list& tables;
  grouping bags;
  settings asked;
};

/// `samples` is out or grad_out.
bags_problem check_bags(const table_list& tables, group_spec bags, const geometry& ids, const footprint& samples,
                        const settings& asked);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "table_list.inl"
#endif
