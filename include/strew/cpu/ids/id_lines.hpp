// Ids, offsets and lengths of any type, read as int64_t a block at a time. All that handles them is thus compiled once.
#pragma once

#include "../../core/grouping.hpp"
#include "../../core/layout.hpp"
#include "../../core/rows.hpp"
#include "../base/interval.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// 32 bits of hash.
STREW_DETAIL_ALWAYS_INLINE uint64_t scramble(int64_t id) {
  return static_cast<uint64_t>(id) * 0x9e3779b97f4a7c15U >> 32;
}

struct id_source {
  const void* origin = nullptr;
  void (*decode)(const void* origin, int64_t offset, int64_t stride, int64_t count, int64_t* into) = nullptr;
  int64_t (*bits)(const void* origin, int64_t offset) = nullptr;  // Unsaturated, for messages
  const int64_t* direct = nullptr;                                // Where no decoding is needed
  bool is_unsigned = false;
  std::optional<int64_t> hidden = std::nullopt;  // An entry that reads as -1
};

template <class Iterator>
struct id_decoder {
  static Iterator begin(const void* origin) {
    if constexpr (std::is_pointer_v<Iterator>) {
      return static_cast<Iterator>(origin);
    } else {
      return *static_cast<const Iterator*>(origin);
    }
  }

  static void decode(const void* origin, int64_t offset, int64_t stride, int64_t count, int64_t* __restrict into) {
    const Iterator first = detail::advanced(begin(origin), offset);
    constexpr int64_t lanes = 8;  // A fixed count is vectorised even at -O2.
    int64_t i = 0;
    for (; stride == 1 && i + lanes <= count; i += lanes) {
      for (int64_t k = 0; k < lanes; ++k) into[i + k] = to_int64(one_lane<>::load(first, i + k, 1));
    }
    for (; i < count; ++i) into[i] = to_int64(one_lane<>::load(first, i, stride));
  }

  static int64_t bits(const void* origin, int64_t offset) {
    const auto entry = one_lane<>::load(begin(origin), offset, 1);
    return sizeof entry > sizeof(int64_t) ? to_int64(entry) : static_cast<int64_t>(entry);
  }
};

/// An iterator that is not a pointer must outlive the source.
template <class Iterator>
id_source source_of(const Iterator& first) {
  using decoder = id_decoder<Iterator>;
  id_source source{&first, decoder::decode, decoder::bits, nullptr, std::is_unsigned_v<iterator_value_t<Iterator>>};
  if constexpr (std::is_pointer_v<Iterator>) source.origin = first;
  if constexpr (std::is_same_v<Iterator, const int64_t*>) source.direct = first;
  return source;
}

/// Each entry is its own offset, so a stride of k gives the offsets of by_size(k).
inline id_source counting_source() {
  const auto decode = [](const void* /*origin*/, int64_t offset, int64_t stride, int64_t count, int64_t* into) {
    for (int64_t i = 0; i < count; ++i) into[i] = offset + i * stride;
  };
  const auto bits = [](const void* /*origin*/, int64_t offset) { return offset; };
  return {nullptr, decode, bits};
}

/// The entries of one batch along the reduced axis.
class id_line {
 public:
  /// The entry after the last reads `end`, which turns starts into offsets.
  id_line(const id_source& source, int64_t offset, int64_t stride, int64_t size, int64_t end)
      : source_(&source), offset_(offset), stride_(stride), size_(size), end_(end) {}

  int64_t offset() const { return offset_; }

  /// Whether read() needs no buffer for the stored entries.
  bool is_direct() const { return source_->direct != nullptr && stride_ == 1; }

  /// Returns `count` entries from `first`: in place if possible, and else in `buffer`.
  const int64_t* read(int64_t first, int64_t count, int64_t* buffer) const {
    const int64_t stored = least(count, size_ - first);
    if (is_direct() && stored == count) return source_->direct + offset_ + first;
    if (stored > 0) source_->decode(source_->origin, offset_ + first * stride_, stride_, stored, buffer);
    if (const std::optional<int64_t> hidden = source_->hidden) {
      for (int64_t i = 0; i < stored; ++i) buffer[i] = buffer[i] == *hidden ? -1 : buffer[i];
    }
    if (stored < count) buffer[stored] = end_;
    return buffer;
  }

  int64_t operator[](int64_t i) const {
    int64_t buffer = 0;
    return *read(i, 1, &buffer);
  }

  int64_t bits(int64_t i) const { return source_->bits(source_->origin, offset_ + i * stride_); }

 private:
  const id_source* source_;
  int64_t offset_, stride_, size_, end_;
};

/// Calls f(entries, where they stand) for each block of a part of a line.
template <class F>
STREW_DETAIL_ALWAYS_INLINE void for_blocks(const id_line& line, interval part, const F& f) {
  int64_t buffer[tuning::block];
  for (int64_t first = part.first; first < part.last; first += tuning::block) {
    const interval block{first, least(first + tuning::block, part.last)};
    f(line.read(first, block.size(), buffer), block);
  }
}

/// Groups of any kind, or a plan.
struct id_table {
  grouping grouped;
  id_source source;
  const int64_t* order = nullptr;  // A plan's: for each line, the items' positions in the order of their groups
  bool is_trusted = false;
  bool has_only_short_groups = false;  // Whether that has been shown (long_groups.hpp)

  int64_t entries() const { return grouped.ids.extent[grouped.axis]; }

  id_line line_at(int64_t offset) const {
    return {source, offset, grouped.ids.stride[grouped.axis], entries(), grouped.items};
  }
  id_line line(int64_t number) const { return line_at(grouped.line_offset(number, grouped.ids.stride)); }

  id_table hiding_padding() const {
    id_table table = *this;
    if (grouped.padding.value_or(-1) < 0) return table;
    table.source.hidden = grouped.padding;
    table.source.direct = nullptr;
    return table;
  }

  const int64_t* order_of(const id_line& ids) const {
    return order == nullptr || grouped.items == 0 ? nullptr : order + ids.offset() / entries() * grouped.items;
  }
};

/// A table of `entries` entries a line, which the back end has made itself.
inline id_table packed_table(grouping grouped, group_kind kind, const int64_t* data, int64_t entries) {
  grouped.ids = grouped.packed_lines(entries);
  grouped.kind = kind;
  return {grouped, source_of(data), nullptr, true};
}

inline id_table equal_groups_table(grouping grouped) {
  grouped.kind = group_kind::offsets;
  grouped.ids.extent[grouped.axis] = grouped.groups + 1;
  grouped.ids.stride[grouped.axis] = grouped.size;
  return {grouped, counting_source(), nullptr, true};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
