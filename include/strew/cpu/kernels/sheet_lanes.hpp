// The inner loops over sheets for costly work, such as exponentials.
//
// Each lane is loaded and stored by itself, so they serve any strides, and only the arithmetic is in vectors.
#pragma once

#include "../../items/transformed.hpp"
#include "../simd/vector_lanes.hpp"
#include "sheet_loops.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Call, class Lanes>
class fold_sheet_in_lanes;

template <class Call, class Lanes>
class gather_sheet_in_lanes;

/// Whether a table is a function of its children, which can be read before a batch is picked.
template <class Table>
inline constexpr bool is_transformed = false;

template <class Function, class Indices, class... Inputs>
inline constexpr bool is_transformed<transformed_rows<Function, Indices, Inputs...>> = true;

#if STREW_DETAIL_SIMD

/// For map_parts: from the states of some columns to one of packs.
struct side_by_side {
  template <class T, class... Later>
  STREW_DETAIL_ALWAYS_INLINE auto operator()(T first, Later... later) const {
    using lanes = pack<T, 1 + sizeof...(Later)>;
    return lanes{typename lanes::vector{first, later...}};
  }
};

/// Like fold_sheet. The lanes take one item of several batches, so no two have the same slot.
template <class Call, class Lanes>
class fold_sheet_in_lanes {
  using frame = kernel_frame<Call, Lanes>;
  using scalar_state = state_t<typename Call::reducer_type>;
  using value = compute_t<typename Call::items_type::value_type>;
  static constexpr int64_t lanes = Lanes::count;

  template <size_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void fold(const frame& f, scalar_state* const* states, const value* values,
                                              std::index_sequence<K...> /*lanes*/) {
    const auto totals = detail::append(f.reducer, map_parts<typename frame::state>(side_by_side{}, *states[K]...),
                                       detail::lift(f.reducer, side_by_side{}(values[K]...), int64_t{0}));
    ((*states[K] = map_parts<scalar_state>(one_of_lanes{K}, totals)), ...);
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static bool run(const kernel_arguments& call, const sheet& given,
                                             const sheet_table& stored) {
    const frame f(call);
    const sheet some = given;
    const sheet_table table = stored;
    const auto all = f.call.items();
    scalar_state spare = f.call.reducer().identity();  // For the lanes that have no item
    bool complete = true;
    for (int64_t item = some.items.first; item < some.items.last; ++item) {
      for (int64_t column = 0; column < f.width; ++column) {
        for (int64_t k = 0; k < some.batches;) {
          scalar_state* states[tile + lanes];
          value values[tile + lanes];
          int64_t size = 0;
          for (const int64_t last = least(k + tile, some.batches); k < last; ++k) {
            const int64_t id = some.ids_of(item)[k * some.batch_step];
            const auto items = all[some.batch(k)];
            if (!STREW_DETAIL_LIKELY(in_range(id, some.groups) && items.has(item))) {
              complete = complete && in_range(id, some.groups);
              continue;
            }
            std::byte* const slot = table.slot(k, id);
            states[size] = &table.state<scalar_state>(slot, column);
            values[size++] = cast<value>(items[item].template load<one_lane<>>(column));
            if (table.count_offset != 0 && column == 0) count_item<typename Call::reducer_type>(table, stored, slot);
          }
          for (int64_t j = size; j < size + lanes; ++j) {
            states[j] = &spare;
            values[j] = value{};
          }
          for (int64_t j = 0; j < size; j += lanes) fold(f, states + j, values + j, std::make_index_sequence<lanes>{});
        }
      }
    }
    return complete;
  }

 private:
  static constexpr int64_t tile = tuning::exponential_tile;
};

/// Like copy_sheet, for a transformed table. A value is read before its place is written.
template <class Call, class Lanes>
class gather_sheet_in_lanes {
  static constexpr int64_t lanes = Lanes::count;
  static constexpr int64_t tile = tuning::exponential_tile;

  struct cell {
    int64_t batch;
    lookup at;
  };

  /// Reads a column of a vector of cells, from a table or from a node in it.
  struct reader {
    const sheet& some;
    const cell* cells;
    int64_t column;

    template <class Table>
    STREW_DETAIL_ALWAYS_INLINE auto operator()(const Table& table) const {
      if constexpr (is_transformed<Table>) {
        return table.template combine<Lanes>(*this);
      } else {
        typename Table::value_type values[lanes];
        STREW_DETAIL_UNROLL
        for (int64_t j = 0; j < lanes; ++j) {
          const auto rows = table[some.batch(cells[j].batch)];
          values[j] = cast<typename Table::value_type>(rows[cells[j].at].template load<one_lane<>>(column));
        }
        return Lanes::load(values, 0, 1);
      }
    }
  };

 public:
  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const sheet& given) {
    const Call& call = *static_cast<const Call*>(erased);
    const sheet some = given;
    const auto tables = call.table;
    const auto outs = call.out;
    cell cells[tile + lanes];
    const int64_t rows =
        least(some.items.size(), some.has_batches_inside ? greatest<int64_t>(tile / some.batches, 1) : tile);
    bool complete = true;
    for (sheet part = some; some.items.last > part.items.first; part.items.first = part.items.last) {
      part.items.last = least(part.items.first + rows, some.items.last);
      for (int64_t first = 0; first < some.batches; first += tile / rows) {
        int64_t size = 0;
        const interval items = part.items;
        for_each_cell(least(tile / rows, some.batches - first), items, some.has_batches_inside,
                      [&](int64_t j, int64_t item) STREW_DETAIL_INLINE_LAMBDA {
                        const int64_t k = first + j;
                        const lookup at{some.ids_of(item)[k * some.batch_step], item};
                        if (STREW_DETAIL_LIKELY(in_range(at.row, some.groups) && tables[some.batch(k)].has(at))) {
                          cells[size++] = {k, at};
                          return;
                        }
                        complete = complete && in_range(at.row, some.groups);
                        for (int64_t column = 0; column < call.width; ++column)
                          outs[some.batch(k)][item].template store<one_lane<>>(column, call.fallback);
                      });
        for (int64_t j = size; j % lanes != 0; ++j) cells[j] = cells[size - 1];
        for (int64_t column = 0; column < call.width; ++column) {
          for (const cell* each = cells; each < cells + size; each += lanes) {
            const auto values = reader{some, each, column}(tables);
            STREW_DETAIL_UNROLL
            for (int64_t j = 0; j < lanes; ++j)
              outs[some.batch(each[j].batch)][each[j].at.item].template store<one_lane<>>(column, values[j]);
          }
        }
      }
    }
    return complete;
  }
};

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
