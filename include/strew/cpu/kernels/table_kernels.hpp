// The inner loops over a state table: clear it, merge two, and finish its slots. None depends on the items.
#pragma once

#include "../base/interval.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Call, class Lanes, int States>
struct clear_slots {
  using frame = kernel_frame<Call, Lanes, States>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const state_table table,
                                             const int64_t* slots, int64_t size, int64_t table_size) {
    const frame f(call);
    const auto clear = [&](int64_t slot) STREW_DETAIL_INLINE_LAMBDA {
      if (!STREW_DETAIL_LIKELY(in_range(slot, table_size))) return;
      for (int64_t j = 0; j < f.states(); ++j) table.row<typename frame::state>(slot)[j] = f.reducer.identity();
    };
    if constexpr (States == 1) {
      STREW_DETAIL_UNROLL
      for (int64_t k = 0; k < size; ++k) clear(slots[k]);
    } else {
      for (int64_t k = 0; k < size; ++k) clear(slots[k]);
    }
    for (int64_t k = 0; table.counts != nullptr && k < size; ++k) table.count(slots[k]) = 0;
  }
};

template <class Call, class Lanes, int States>
struct merge_slots {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const state_table into,
                                             const state_table later, int64_t slots) {
    const frame f(call);
    int64_t slot = 0;
    if constexpr (States == 1 && std::is_arithmetic_v<state>) {
      constexpr int64_t lanes = 8;  // A fixed count is vectorised even at -O2.
      for (; into.pitch == sizeof(state) && later.pitch == sizeof(state) && slot + lanes <= slots; slot += lanes) {
        state* total = into.row<state>(slot);
        state copies[lanes];
        for (int64_t k = 0; k < lanes; ++k) copies[k] = later.row<state>(slot)[k];
        for (int64_t k = 0; k < lanes; ++k) total[k] = detail::append(f.reducer, total[k], copies[k]);
      }
    }
    for (; slot < slots; ++slot) {
      state* total = into.row<state>(slot);
      for (int64_t j = 0; j < f.states(); ++j)
        total[j] = detail::append(f.reducer, total[j], later.row<state>(slot)[j]);
    }
  }
};

template <class Call, class Lanes, int States>
struct finish_slots {
  using frame = kernel_frame<Call, Lanes, States>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const destination& to,
                                             const result_list& listed, const state_table& stored) {
    const frame f(call);
    const result_list results = listed;
    const state_table table = stored;
    const auto out = f.writer(to);
    const int64_t first_group = to.first_group;
    // Old values are all read first, since the last state's columns may overlap those before.
    for (int64_t k = 0; out.rules.include_self && k < results.size; ++k) {
      state* states = table.row<state>(results.slots[k]);
      f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
        states[j] = out.template with_old<Lanes>(f.reducer, states[j], first_group + results.groups[k], column);
      });
    }
    const int64_t self = out.rules.include_self ? 1 : 0;
    for (int64_t k = 0; k < results.size; ++k) {
      const state* states = table.row<state>(results.slots[k]);
      const int64_t group = first_group + results.groups[k];
      const int64_t count = results.counts[k] + self;
      f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
        out.template store<Lanes>(f.reducer, states[j], count, group, column);
      });
    }
  }
};

/// Gives all columns of some groups the same result.
template <class Iterator, class Value>
void fill_rows(const strided_rows<Iterator>& out, interval groups, int64_t width, const Value& result) {
  const auto value = cast<iterator_value_t<Iterator>>(result);
  const bool is_contiguous = width == 1 || out.column_stride == 1;
  if (is_contiguous && out.row_stride == width) {
    width *= groups.size();
    groups.last = groups.first + 1;
  }
  for (int64_t group = groups.first; group < groups.last; ++group) {
    const Iterator row = out[group].first;
    constexpr int64_t lanes = greatest<int64_t>(cache_line / int64_t{sizeof(value)}, 1);
    int64_t column = 0;
    for (; is_contiguous && column + lanes <= width; column += lanes) {
      if constexpr (std::is_pointer_v<Iterator>) prefetch_stream(row + column);
      for (int64_t k = 0; k < lanes; ++k) one_lane<>::store(row, column + k, 1, value);
    }
    for (; column < width; ++column) one_lane<>::store(row, column, is_contiguous ? 1 : out.column_stride, value);
  }
}

template <class Iterator, class Value>
void fill_rows(const count_rows<Iterator>& out, interval groups, int64_t width, const Value& result) {
  const strided_rows<Iterator>& rows = out;
  if (out.is_written) fill_rows(rows, groups, out.column_stride == 0 ? 1 : width, result);
}

template <class Call>
struct finish_empty {
  using reducer_type = typename Call::reducer_type;

  static void run(const kernel_arguments& call, const destination& to, int64_t first, int64_t last) {
    run(Call{call}, to, {to.first_group + first, to.first_group + last}, typename Call::writer_type::each_output{});
  }

  template <size_t... I>
  static void run(const Call& call, const destination& to, interval groups, std::index_sequence<I...> outputs) {
    const auto out = writer_for(call.out(), to, outputs);
    if (out.rules.overwrites()) {
      const auto result = call.reducer().finish(call.reducer().identity(), 0);
      (fill_rows(at<I>(out.outputs), groups, call.width(), out.template output_value<I, reducer_type>(result)), ...);
    } else if (!out.rules.keep_empty || traits_of<reducer_type>::position_outputs != 0) {
      for (int64_t group = groups.first; group < groups.last; ++group) {
        for (int64_t column = 0; column < call.width(); ++column)
          out.write(call.reducer(), call.reducer().identity(), 0, group, column);
      }
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
