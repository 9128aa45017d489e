// How a table for a bucket of unsorted groups lies in memory.
#pragma once

#include <cstring>

#include "../job.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class table_format {
 public:
  table_format(const reduction_job& work, int64_t slots)
      : kernels_(work.kernels),
        slots_(slots),
        // Counts also let a sparse table be finished without reading it all.
        is_counted_(kernels_.needs_count || !kernels_.rules.overwrites() || work.items() < work.groups()),
        // A narrow row has its count beside it, which mostly saves a cache line.
        is_packed_(!is_counted_ || state_table::counted_pitch(kernels_.row_bytes) <= cache_line / 2),
        pitch_(is_packed_ && is_counted_ ? state_table::counted_pitch(kernels_.row_bytes) : kernels_.row_bytes),
        states_bytes_(round_to_cache_lines(capped_product(slots, pitch_))) {}

  bool is_counted() const { return is_counted_; }
  int64_t pitch() const { return pitch_; }
  int64_t bytes() const {
    return capped_sum(states_bytes_, is_packed_ ? 0 : round_to_cache_lines(slots_ * int64_t{sizeof(uint32_t)}));
  }

  STREW_DETAIL_NOINLINE state_table at(std::byte* memory) const {
    if (is_packed_) return state_table::packed(memory, kernels_.row_bytes, is_counted_);
    return {memory, pitch_, memory + states_bytes_, sizeof(uint32_t)};
  }

  STREW_DETAIL_NOINLINE void clear(const state_table& table) const {
    const bool copies_first_rows = is_packed_ && pitch_ < cache_line;  // That is faster for narrow ones.
    for (int64_t first = 0; first < slots_; first += tuning::block) {
      const int64_t size = least(tuning::block, slots_ - first);
      if (first > 0 && copies_first_rows) {
        std::memcpy(table.from(first).states, table.states, static_cast<size_t>(size * pitch_));
      } else {
        kernels_.clear(table.from(first), consecutive_slots(), size, size);
      }
    }
  }

 private:
  const reduction_kernels& kernels_;
  int64_t slots_;
  bool is_counted_;
  bool is_packed_;
  int64_t pitch_;
  int64_t states_bytes_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
