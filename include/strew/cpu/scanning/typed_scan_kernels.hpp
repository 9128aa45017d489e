// The loops of the step `scan`. Lanes run across columns, and single columns take the rest of a row: a last vector that
// overlapped would read results, where the scan is in place.
#pragma once

#include "../items/speculation.hpp"
#include "../kernels/kernel_frame.hpp"
#include "carry_tree.hpp"
#include "scan_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The states of a row: for whole vectors of columns, perhaps for half of one, and then for single columns.
template <class Reducer, class Vectors>
struct state_row {
  Reducer reducer;
  interval columns;
  bool in_vectors;

  /// Calls f(lanes, the reducer across those, column, offset of the state), and returns the bytes of all states.
  template <class F>
  STREW_DETAIL_ALWAYS_INLINE size_t for_each(const F& f) const {
    int64_t column = columns.first;
    size_t offset = 0;
    const auto take = [&](auto lanes) STREW_DETAIL_INLINE_LAMBDA {
      const auto form = reducer_across<decltype(lanes)>(reducer);
      f(lanes, form, column, offset);
      column += decltype(lanes)::count;
      offset += sizeof(form.identity());
    };
    if constexpr (Vectors::count > 1) {
      if (in_vectors) {
        while (columns.last - column >= Vectors::count) take(Vectors{});
        if constexpr (Vectors::count > 4) {
          if (columns.last - column >= Vectors::count / 2) take(half_of(Vectors{}));
        }
      }
    }
    while (column < columns.last) take(one_lane<>{});
    return offset;
  }

  template <class Form>
  STREW_DETAIL_ALWAYS_INLINE static state_t<Form>& at(const Form& /*form*/, std::byte* address) {
    return *reinterpret_cast<state_t<Form>*>(address);
  }

  STREW_DETAIL_ALWAYS_INLINE void clear(std::byte* states) const {
    for_each([=](auto /*lanes*/, const auto& form, int64_t /*column*/, size_t k)
                 STREW_DETAIL_INLINE_LAMBDA { at(form, states + k) = form.identity(); });
  }

 private:
  template <class Isa, int N, class Position>
  STREW_DETAIL_ALWAYS_INLINE static vector_lanes<Isa, N / 2, Position> half_of(
      vector_lanes<Isa, N, Position> /*lanes*/) {
    return {};
  }
};

/// The work on one item of a strip. Kernels have their own, which their stores cannot alias.
template <class Items, class Writer, class States>
struct item_scanner {
  in_batch_t<Items> items;
  in_batch_t<Writer> out;
  States row;
  bool is_exclusive;

  /// Appends an item to the states of the `before` items of its piece, and writes its results.
  STREW_DETAIL_ALWAYS_INLINE void advance(std::byte* states, int64_t before, scan_carry carry, int64_t position,
                                          bool is_written) const {
    const auto item = items[position];
    const int64_t count = carry.items + before + (is_exclusive ? 0 : 1);
    row.for_each([&](auto lanes, const auto& form, int64_t column, size_t k) STREW_DETAIL_INLINE_LAMBDA {
      using Lanes = decltype(lanes);
      auto shown = States::at(form, states + k);
      const auto next = detail::append(form, shown, detail::lift(form, item.template load<Lanes>(column), position));
      States::at(form, states + k) = next;
      if (!is_written) return;
      if (!is_exclusive) shown = next;
      if (carry.states != nullptr) shown = detail::append(form, States::at(form, carry.states + k), shown);
      out.template store<Lanes>(form, shown, count, position, column);
    });
  }

  STREW_DETAIL_ALWAYS_INLINE void write_zeros(int64_t position) const {
    const auto& results = at<0>(out.outputs);
    const typename plain_t<decltype(results)>::value_type zero{};
    for (int64_t column = row.columns.first; column < row.columns.last; ++column)
      results[position].template store<one_lane<>>(column, zero);
  }
};

template <class Items, class Reducer, class Writer, class Isa, class Vectors>
class typed_scan_kernels final : public scan_kernels {
  using row_states = state_row<Reducer, Vectors>;
  using one_state = state_row<Reducer, one_lane<>>;

 public:
  typed_scan_kernels(const problem& call, const Items& items, const Reducer& reducer, const Writer& out, scan_kind kind)
      : items_(items),
        reducer_(reducer),
        out_(out),
        item_count_(call.grouped.items),
        in_vectors_(Vectors::count > 1 && suits_vectors(items, call.merged.width) &&
                    has_unit_columns(at<0>(out.outputs), call.merged.width)),
        is_exclusive_(kind == scan_kind::exclusive) {}

  row_format format(interval columns) const override {
    size_t alignment = 1;
    const size_t bytes =
        row_of(columns).for_each([&](auto /*lanes*/, const auto& form, int64_t /*column*/, size_t /*k*/) {
          alignment = greatest(alignment, alignof(decltype(form.identity())));
        });
    return {static_cast<int64_t>((bytes + alignment - 1) & (0 - alignment)), static_cast<int64_t>(alignment)};
  }

  void clear(interval columns, std::byte* states) const override {
    compiled([&]() STREW_DETAIL_INLINE_LAMBDA { row_of(columns).clear(states); });
  }

  void append(interval columns, std::byte* earlier, std::byte* later, std::byte* into) const override {
    const auto step = [=](auto /*lanes*/, const auto& form, int64_t /*column*/, size_t k) STREW_DETAIL_INLINE_LAMBDA {
      row_states::at(form, into + k) =
          detail::append(form, row_states::at(form, earlier + k), row_states::at(form, later + k));
    };
    compiled([&]() STREW_DETAIL_INLINE_LAMBDA { row_of(columns).for_each(step); });
  }

  pieces_done scan_pieces(const scan_strip& strip, const piece_list& pieces) const override {
    if (strip.columns.size() > 1) {
      return compiled([&]() STREW_DETAIL_INLINE_LAMBDA {
        return scan_list(scanner_for(strip, row_of(strip.columns)), strip.order, pieces, pieces.states);
      });
    }
    return compiled([&]() STREW_DETAIL_INLINE_LAMBDA {
      state_t<Reducer> state = reducer_.identity();  // Stays in registers
      const pieces_done done =
          scan_list(scanner_for(strip, one_column()), strip.order, pieces, reinterpret_cast<std::byte*>(&state));
      one_state::at(reducer_, pieces.states) = state;
      return done;
    });
  }

  void scan_by_ids(const scan_strip& strip, id_block ids, scan_table table, carry_tree& carries) const override {
    if (strip.columns.size() > 1) {
      compiled([&]() STREW_DETAIL_INLINE_LAMBDA {
        scan_block(scanner_for(strip, row_of(strip.columns)), ids, table, carries);
      });
    } else {
      compiled([&]() STREW_DETAIL_INLINE_LAMBDA { scan_block(scanner_for(strip, one_column()), ids, table, carries); });
    }
  }

  void write_zeros(const scan_strip& strip, interval places) const override {
    const auto scanner = scanner_for(strip, row_of(strip.columns));
    for (int64_t place = places.first; place < places.last; ++place)
      scanner.write_zeros(position_of(strip.order, place));
  }

 private:
  struct invoker {
    template <class F>
    STREW_DETAIL_ALWAYS_INLINE static auto run(const F* f) {
      return (*f)();
    }
  };

  /// Returns f(), as the instruction set compiles it.
  template <class F>
  static auto compiled(const F& f) {
    return Isa::template run<invoker, decltype(f())>(&f);
  }

  STREW_DETAIL_ALWAYS_INLINE static int64_t position_of(const int64_t* order, int64_t place) {
    return order == nullptr ? place : order[place];
  }

  STREW_DETAIL_ALWAYS_INLINE row_states row_of(interval columns) const { return {reducer_, columns, in_vectors_}; }
  STREW_DETAIL_ALWAYS_INLINE one_state one_column() const { return {reducer_, {0, 1}, false}; }

  template <class States>
  STREW_DETAIL_ALWAYS_INLINE item_scanner<Items, Writer, States> scanner_for(const scan_strip& strip,
                                                                             const States& row) const {
    return {items_[strip.batch], out_[strip.batch], row, is_exclusive_};
  }

  template <class Scanner>
  STREW_DETAIL_ALWAYS_INLINE pieces_done scan_list(const Scanner scanner, const int64_t* order, const piece_list pieces,
                                                   std::byte* states) const {
    const interval columns = scanner.row.columns;
    const column_prefetcher<> fetch{columns.first, columns.size(), columns.size() > 1};
    const bool jumps = Items::is_indirect || order != nullptr;
    const int64_t ahead = jumps ? lookups_ahead<Items>(columns.size()) : 0;
    const int64_t last_place = item_count_ - 1;
    pieces_done done{0, 0};
    for (int64_t place = pieces.start; done.pieces < pieces.size; ++done.pieces) {
      const int64_t end = pieces.ends[done.pieces];
      if (end - place > tuning::scan_piece_items) break;
      scanner.row.clear(states);
      for (done.last_items = 0; place < end; ++place) {
        int64_t position = place;
        if (jumps) {
          const int64_t later = position_of(order, least(place + ahead, last_place));
          scanner.items.locate(later, fetch);
          if (order != nullptr) at<0>(scanner.out.outputs).locate(later, fetch);
          position = position_of(order, place);
        }
        if (STREW_DETAIL_LIKELY(scanner.items.has(position))) {
          scanner.advance(states, done.last_items++, pieces.carry, position, pieces.is_written);
        } else if (pieces.is_written) {
          scanner.write_zeros(position);
        }
      }
    }
    return done;
  }

  template <class Scanner>
  STREW_DETAIL_ALWAYS_INLINE static void scan_block(const Scanner scanner, const id_block ids, const scan_table table,
                                                    carry_tree& carries) {
    const int64_t width = scanner.row.columns.size();
    for (int64_t i = 0; i < ids.size; ++i) {
      const int64_t position = ids.first + i;
      if (table.is_uncached && i + tuning::scan_slots_ahead < ids.size) {
        const uint64_t later =
            static_cast<uint64_t>(ids[i + tuning::scan_slots_ahead]) * static_cast<uint64_t>(table.slot_bytes);
        prefetch(table.slots, later);
        if (width > 1) prefetch(table.slots + table.tally_offset, later);
      }
      if constexpr (Items::is_indirect) prefetch_row(scanner.items, position + tuning::scan_slots_ahead, width);
      const bool names_group = static_cast<uint64_t>(ids[i]) < static_cast<uint64_t>(table.groups);
      if (!STREW_DETAIL_LIKELY(names_group && scanner.items.has(position))) {
        scanner.write_zeros(position);
        continue;
      }
      std::byte* const states = table.slots + ids[i] * table.slot_bytes;
      auto& tally = *reinterpret_cast<scan_tally*>(states + table.tally_offset);
      const uint32_t before = tally.items++;
      scanner.advance(states, before, carries.carry_after(tally.node), position, true);
      if (!STREW_DETAIL_LIKELY(before + 1 < tuning::scan_piece_items)) tally = carries.close(tally, states);
    }
  }

  const Items& items_;
  const Reducer& reducer_;
  const Writer& out_;
  int64_t item_count_;
  bool in_vectors_;
  bool is_exclusive_;
};

template <class Items, class Reducer, class Output>
void scan_rows(const host_context& context, const problem& call, const id_lines& groups, const Items& items,
               const Reducer& reducer, const writer<Output>& out, scan_kind kind) {
  using traits = traits_of<Reducer>;
  const auto run = [&](auto isa, auto vectors) {
    using kernels = typed_scan_kernels<Items, Reducer, writer<Output>, decltype(isa), decltype(vectors)>;
    run_scan(context, call, groups, kernels(call, items, reducer, out, kind));
  };
  if constexpr (has_vector_form<Reducer> && traits::vectors_finish_empty && !traits::uses_positions &&
                moves_in_vectors<Items> && moves_in_vectors<Output>) {
    with_best_isa([&](auto isa) {
      using Isa = decltype(isa);
      run(isa, vector_lanes<Isa, Isa::vector_bytes / greatest<int>(sizeof(accumulator_t<Reducer>), 4), int32_t>{});
    });
  } else {
    run(baseline_isa{}, one_lane<>{});
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
