// Cuts the long groups of a sheet into pieces, so that no state goes through a long chain of roundings.
//
// A group's carries are like the digits of its count: a full piece moves to the first, a full first to the second, and
// so on. So the order of additions does not depend on which batches share a sheet.
#pragma once

#include "slot_format.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_carries {
 public:
  /// Lays out the carries of a table of `slots` slots, which takes so many items.
  STREW_DETAIL_NOINLINE sheet_carries(const slot_format& format, int64_t slots, int64_t items, arena& memory)
      : format_(format),
        most_(least(slots, items / tuning::sheet_piece_items)),
        number_of_slot_(memory.take<int64_t>(slots)),
        long_slots_(memory.take<std::byte*>(most_)),
        full_(memory.take<std::byte*>(most_)),
        states_(memory.take<std::byte>(capped_product(most_, digits * format.pitch()))) {}

  /// Has a table list the slots that become full.
  void watch(sheet_table& table) { table.full_slots = &full_end_; }

  /// Cuts those slots. It must be called after each piece's length of items.
  void cut_full_slots(const sheet_table& table) {
    while (full_end_ != full_) cut(table, *--full_end_);
  }

  /// Leaves the whole groups in the table.
  void close() const {
    for (int64_t number = 0; number < used_; ++number) {
      std::byte* const total = carry(number, digits - 1);
      for (int digit = digits - 2; digit >= 0; --digit) format_.merge(total, carry(number, digit), 1);
      format_.merge(total, long_slots_[number], 1);
      std::memcpy(long_slots_[number], total, static_cast<size_t>(format_.row_bytes()));
    }
  }

 private:
  static constexpr int digits = 3;  // With the slot itself, enough for any 32-bit count
  static_assert(tuning::sheet_piece_items >= 256 && (digits + 2) * tuning::sheet_piece_items <= tuning::longest_chain);

  void cut(const sheet_table& table, std::byte* slot) {
    int64_t& number = number_of_slot_[(slot - table.states) / format_.pitch()];
    int64_t pieces = table.count(slot) / tuning::sheet_piece_items;
    if (pieces == 1) {
      long_slots_[number = used_++] = slot;
      format_.clear(carry(number, 0), digits);
    }
    for (int digit = 0; digit < digits; ++digit, pieces /= tuning::sheet_piece_items) {
      format_.merge(carry(number, digit), slot, 1);
      format_.clear_row(std::exchange(slot, carry(number, digit)));
      if (pieces % tuning::sheet_piece_items != 0) break;
    }
  }

  std::byte* carry(int64_t number, int digit) const { return states_ + (number * digits + digit) * format_.pitch(); }

  const slot_format& format_;
  int64_t most_;
  int64_t* number_of_slot_;  // Written at a slot's first cut, so that most of it is never touched
  std::byte** long_slots_;
  std::byte** full_;
  std::byte** full_end_ = full_;
  std::byte* states_;
  int64_t used_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
