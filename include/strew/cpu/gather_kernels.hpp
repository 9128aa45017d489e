// The inner loops that give each item the row that its group looks up in a table.
//
// Lanes run across the columns of a row, or where those are few or apart, along the items. Either way a value is read
// before its place is written, so `out` may be an array that the table reads for each item. Rows are written in
// the order of the list, so where a position repeats, the last one wins.
#pragma once

#include <cstring>

#include "../items/per_item.hpp"
#include "../items/plane_sum.hpp"
#include "../items/transformed.hpp"
#include "interval.hpp"
#include "kernel_frame.hpp"
#include "vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table, class Out>
struct gather_call {
  using table_type = Table;

  const Table& table;
  const Out& out;
  typename Out::value_type fallback;
  int64_t width;
};

/// Some of a list's items, whose rows go to `staging` in place of out, unless that is null.
struct gather_task {
  const batch_index& batch;
  item_list list;
  interval part;
  std::byte* staging;

  STREW_DETAIL_ALWAYS_INLINE int64_t position(int64_t k) const {
    return list.positions == nullptr ? list.first_position + k : list.positions[k];
  }
};

/// What both kernels start from. They work on copies, which their stores cannot alias.
template <class Call>
struct gather_frame {
  STREW_DETAIL_ALWAYS_INLINE gather_frame(const Call& call, const gather_task& given)
      : task(given),
        table(call.table[given.batch]),
        out(call.out[given.batch]),
        fallback(call.fallback),
        first_row(given.staging == nullptr ? 0 : given.position(given.part.first)) {
    if (task.staging != nullptr) redirect(out, task.staging);
  }

  STREW_DETAIL_ALWAYS_INLINE bool has(lookup at) const {
    return in_range(at.row, task.list.table_size) && table.has(at);
  }

  STREW_DETAIL_ALWAYS_INLINE void drop(lookup at, int64_t width) {
    complete = complete && in_range(at.row, task.list.table_size);
    for (int64_t column = 0; column < width; ++column)
      out[at.item - first_row].template store<one_lane<>>(column, fallback);
  }

  const gather_task task;
  const decltype(std::declval<const Call&>().table[batch_index{}]) table;
  decltype(std::declval<const Call&>().out[batch_index{}]) out;
  const decltype(Call::fallback) fallback;
  const int64_t first_row;
  bool complete = true;  // Whether all ids were in range
};

/// Copies N adjacent values bit for bit.
template <int N>
struct verbatim_lanes {
  static constexpr int count = N;
  template <class T>
  struct of {
    std::byte bytes[sizeof(T) * N];
  };

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static of<T> load(const T* row, int64_t column, int64_t /*stride*/) {
    of<T> values;
    std::memcpy(&values, static_cast<const void*>(row + column), sizeof(values));
    return values;
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE static void store(T* row, int64_t column, int64_t /*stride*/, const of<T>& values) {
    std::memcpy(static_cast<void*>(row + column), &values, sizeof(values));
  }
};

/// With `IsOneLoad`, the width is that of the lanes.
template <class Call, class Lanes, bool IsOneLoad = false>
struct gather_rows {
  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const gather_task& task) {
    const Call& call = *static_cast<const Call*>(erased);
    gather_frame<Call> f(call, task);
    const item_list& list = f.task.list;
    const int64_t width = IsOneLoad ? Lanes::count : call.width;
    const int64_t ahead = rows_ahead<typename Call::table_type>(width, 4, 2 * tuning::prefetch_rows);
    const column_prefetcher<IsOneLoad ? 1 : 0> columns{0, width, !IsOneLoad && !list.ascends};
    for (int64_t k = f.task.part.first; k < f.task.part.last; ++k) {
      if constexpr (!IsOneLoad || Lanes::count > 1) {
        const int64_t later = least(k + ahead, list.size - 1);
        f.table.locate(lookup{list.slots[later], f.task.position(list.positions == nullptr ? k + ahead : later)},
                       columns);
      }
      if (list.positions != nullptr) f.out.locate(list.positions[least(k + ahead, list.size - 1)], columns);
      const lookup at{list.slots[k], f.task.position(k)};
      if (!STREW_DETAIL_LIKELY(f.has(at))) {
        f.drop(at, width);
        continue;
      }
      const auto from = f.table[at];
      const auto to = f.out[at.item - f.first_row];
      // The last load ends with the row. It comes first, since it may overlap the one before.
      const int64_t last = width - Lanes::count;
      const auto last_values = from.template load<Lanes>(last);
      for (int64_t column = 0; column < last; column += Lanes::count)
        to.template store<Lanes>(column, from.template load<Lanes>(column));
      to.template store<Lanes>(last, last_values);
    }
    return f.complete;
  }
};

#if STREW_DETAIL_SIMD

/// One column of as many items as there are lanes.
template <class Lanes>
struct item_lanes {
  using each_lane = std::make_index_sequence<static_cast<size_t>(Lanes::count)>;

  const int64_t* rows;
  const int64_t* positions;  // If null, they count up from first_position.
  int64_t first_position;
  int64_t column;

  STREW_DETAIL_ALWAYS_INLINE int64_t position(size_t k) const {
    return positions == nullptr ? first_position + static_cast<int64_t>(k) : positions[k];
  }

  template <class Table>
  STREW_DETAIL_ALWAYS_INLINE auto load(const Table& table) const {
    return load_each(table, each_lane{});
  }

  template <class T>
  STREW_DETAIL_ALWAYS_INLINE auto load(const per_item_rows<strided_rows<T*>, aspect::value>& table) const {
    if (positions != nullptr || table.items.row_stride != 1) return load_each(table, each_lane{});
    return Lanes::load(table.items.first + column * table.items.column_stride, first_position, 1);
  }

  template <class Function, size_t... I, class... Inputs>
  STREW_DETAIL_ALWAYS_INLINE auto load(
      const transformed_rows<Function, std::index_sequence<I...>, Inputs...>& table) const {
    return table.function.template on_lanes<Lanes>(load(at<I>(table.inputs))...);
  }

  template <class T, class Values>
  STREW_DETAIL_ALWAYS_INLINE void store(const strided_rows<T*>& out, int64_t first_row, const Values& values) const {
    T* first = out.first + column * out.column_stride;
    T converted[Lanes::count];
    const bool is_dense = positions == nullptr && out.row_stride == 1;
    Lanes::store(is_dense ? first + (first_position - first_row) : converted, 0, 1, values);
    for (size_t k = 0; !is_dense && k < Lanes::count; ++k)
      first[(position(k) - first_row) * out.row_stride] = converted[k];
  }

 private:
  template <class Table, size_t... K>
  STREW_DETAIL_ALWAYS_INLINE auto load_each(const Table& table, std::index_sequence<K...> /*lanes*/) const {
    using value = typename Table::value_type;
    const auto one = [&](size_t k) STREW_DETAIL_INLINE_LAMBDA {
      return cast<value>(table[lookup{rows[k], position(k)}].template load<one_lane<>>(column));
    };
    if constexpr (is_lane<value>) {
      return pack<value, Lanes::count>{typename pack<value, Lanes::count>::vector{one(K)...}};
    } else {
      const value values[] = {one(K)...};
      return Lanes::load(values, 0, 1);
    }
  }
};

template <class Call, class Lanes>
struct gather_columns {
  static constexpr int64_t lanes = Lanes::count;

  STREW_DETAIL_ALWAYS_INLINE static bool run(const void* erased, const gather_task& task) {
    const Call& call = *static_cast<const Call*>(erased);
    gather_frame<Call> f(call, task);
    const item_list& list = f.task.list;
    const int64_t width = call.width;
    const int64_t last = f.task.part.last;
    int64_t rows[lanes];
    int64_t positions[lanes];
    for (int64_t k = f.task.part.first; k < last;) {
      item_lanes<Lanes> items{list.slots + k, nullptr, list.first_position + k, 0};
      bool is_whole = list.positions == nullptr && k + lanes <= last;
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < lanes; ++j) is_whole = is_whole && f.has({items.rows[j], items.first_position + j});
      if (STREW_DETAIL_LIKELY(is_whole)) {
        prefetch_stream(items.rows);
        k += lanes;
      } else {
        // Collects the next items that are not dropped. The last fills the spare lanes, so that it stays last.
        int64_t size = 0;
        for (; size < lanes && k < last; ++k) {
          const lookup at{rows[size] = list.slots[k], positions[size] = f.task.position(k)};
          f.has(at) ? static_cast<void>(++size) : f.drop(at, width);
        }
        if (size == 0) break;
        for (; size < lanes; ++size) {
          rows[size] = rows[size - 1];
          positions[size] = positions[size - 1];
        }
        items = {rows, positions, 0, 0};
      }
      for (; items.column < width; ++items.column) items.store(f.out, f.first_row, items.load(f.table));
    }
    return f.complete;
  }
};

#endif

using gather_function = bool (*)(const void* call, const gather_task&);

template <class Table, class Out>
inline constexpr bool is_plain_copy = false;
template <class T>
inline constexpr bool is_plain_copy<strided_batches<const T*>, strided_batches<T*>> = std::is_trivially_copyable_v<T>;

/// Such tables are bound by their instructions.
template <class Table>
inline constexpr bool is_transformed = false;
template <class... Parts>
inline constexpr bool is_transformed<transformed_rows<Parts...>> = true;
template <class Table>
inline constexpr bool is_transformed<plane_sum_rows<Table>> = true;

template <class Table, class Out>
gather_function choose_gather(const gather_call<Table, Out>& call) {
  using call_type = gather_call<Table, Out>;
  const int64_t width = call.width;
  [[maybe_unused]] const bool is_contiguous = has_unit_columns(call.table, width) && has_unit_columns(call.out, width);
  if constexpr (is_plain_copy<Table, Out>) {
    using wide = verbatim_lanes<greatest<int>(baseline_isa::vector_bytes / sizeof(call.fallback), 1)>;
    if (width == 1) return &baseline_isa::run<gather_rows<call_type, one_lane<>, true>, bool>;
    if (is_contiguous && width == wide::count) return &baseline_isa::run<gather_rows<call_type, wide, true>, bool>;
    if (is_contiguous && width > wide::count) return &baseline_isa::run<gather_rows<call_type, wide>, bool>;
    return &baseline_isa::run<gather_rows<call_type, one_lane<>>, bool>;
#if STREW_DETAIL_SIMD
  } else if constexpr (moves_in_vectors<Table> && moves_in_vectors<Out>) {
    return with_best_isa([&](auto isa) -> gather_function {
      using isa_type = decltype(isa);
      constexpr int lanes = isa_type::vector_bytes / greatest<int>(sizeof(typename Table::value_type), 4);
      using full = vector_lanes<isa_type, lanes, int32_t>;
#if STREW_DETAIL_AVX2
      if constexpr (isa_type::vector_bytes > 16 && is_transformed<Table> &&
                    std::is_same_v<typename Table::value_type, float>) {
        using wide = vector_lanes<avx512_isa, 2 * lanes, int32_t>;
        if (is_contiguous && width >= wide::count && avx512_isa::is_available())
          return &avx512_isa::run<gather_rows<call_type, wide>, bool>;
      }
#endif
      if constexpr (STREW_DETAIL_AVX2 == 0 || isa_type::vector_bytes > 16) {  // Else few machines will run it.
        if (is_contiguous && width >= lanes) return &isa_type::template run<gather_rows<call_type, full>, bool>;
      }
      if constexpr (isa_type::vector_bytes > 16) {
        using narrow = vector_lanes<isa_type, lanes / 2, int32_t>;
        if (is_contiguous && width == narrow::count)
          return &isa_type::template run<gather_rows<call_type, narrow, true>, bool>;
      }
      return &isa_type::template run<gather_columns<call_type, full>, bool>;
    });
#endif
  } else {
    return &baseline_isa::run<gather_rows<call_type, one_lane<>>, bool>;
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
