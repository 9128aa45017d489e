// Copies the rows of flattened sheets as bytes, whatever their type.
#pragma once

#include <cstring>

#include "sheet_flattener.hpp"
#include "sheet_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Copies rows from their slots, or if it `Scatters`, to them. A row is exactly a piece, or else two that may overlap.
template <bool Scatters, size_t Piece, bool IsExact>
void copy_list_of(std::byte* first, int64_t row_bytes, int64_t value_bytes, row_list list) {
  const int64_t tail = row_bytes - int64_t{Piece};
  list.values_ahead *= static_cast<uint64_t>(value_bytes);
  list.for_each<IsExact ? ids_per_cache_line : 2>(first, IsExact ? int64_t{Piece} : row_bytes,
                                                  [=](std::byte* slot, std::byte* row) STREW_DETAIL_INLINE_LAMBDA {
                                                    std::byte* const to = Scatters ? slot : row;
                                                    const std::byte* const from = Scatters ? row : slot;
                                                    std::memcpy(to, from, Piece);
                                                    if (!IsExact) std::memcpy(to + tail, from + tail, Piece);
                                                  });
}

/// The function that copies rows of that size, or null.
template <bool Scatters>
auto select_list_copy(int64_t row_bytes) -> void (*)(std::byte*, int64_t, int64_t, row_list) {
  if (row_bytes == 4) return copy_list_of<Scatters, 4, true>;
  if (row_bytes == 8) return copy_list_of<Scatters, 8, true>;
  if (row_bytes < 8 || row_bytes > 64) return nullptr;
  if (row_bytes <= 16) return copy_list_of<Scatters, 8, false>;
  return row_bytes <= 32 ? copy_list_of<Scatters, 16, false> : copy_list_of<Scatters, 32, false>;
}

/// Copies a sheet that has its ids. Returns false if one is out of range.
template <bool Scatters>
bool copy_sheet_part(const sheet_copier& copier, int64_t width, sheet_flattener& flattener, const sheet& some) {
  const raw_output& rows = copier.per_group;
  const int64_t row_bytes = width * rows.element_bytes;
  const auto copy = select_list_copy<Scatters>(row_bytes);
  if (rows.first == nullptr || copy == nullptr) return copier.copy(copier.call, some);
  return flattener.walk(
      some, {rows.row(some.first, 0), rows.strides->batch[0] * rows.element_bytes, rows.row_pitch(), 0, 0},
      [&](const row_list& list) {
        copy(copier.per_item.row(list.batch, list.first_item), row_bytes, rows.element_bytes, list);
      },
      [&](const sheet& part, int64_t /*first_batch*/) { return copier.copy(copier.call, part); });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
