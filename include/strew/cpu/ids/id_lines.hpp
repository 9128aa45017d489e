// Ids, offsets and lengths of any type, read as int64_t a block at a time. All that handles them is thus compiled once.
#pragma once

#include "../../core/grouping.hpp"
#include "../../core/layout.hpp"
#include "../../core/rows.hpp"
#include "../base/interval.hpp"
#include "../base/tuning.hpp"
#include "id_scan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// 32 bits of hash.
STREW_DETAIL_ALWAYS_INLINE uint64_t scramble(int64_t id) {
  return static_cast<uint64_t>(id) * 0x9e3779b97f4a7c15U >> 32;
}

/// An array or iterator of integers, with its type erased.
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
#if STREW_DETAIL_AVX2
    if constexpr (std::is_same_v<Iterator, const int32_t*>) {
      if (stride == 1 && uses_avx2()) i = widen_avx2(first, count, into);
    }
#endif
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

/// A source without memory, whose entry at offset i is i. With a stride of k, it gives the offsets of by_size(k).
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
  int64_t size() const { return size_; }

  /// Whether read() needs no buffer for the stored entries.
  bool is_direct() const { return source_->direct != nullptr && stride_ == 1; }

  /// Returns `count` entries from `first`: where they are stored if possible, and else in `buffer`.
  STREW_DETAIL_NOINLINE const int64_t* read(int64_t first, int64_t count, int64_t* buffer) const {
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

/// Some consecutive entries of a line.
struct id_block {
  const int64_t* entries;
  int64_t first;  // The place of entries[0] in the line
  int64_t size;

  STREW_DETAIL_ALWAYS_INLINE int64_t operator[](int64_t i) const { return entries[i]; }
  STREW_DETAIL_ALWAYS_INLINE interval places() const { return {first, first + size}; }
};

/// A part of a line, as a range of blocks. Each is valid until the next is read.
class id_blocks {
 public:
  struct iterator {
    id_blocks& all;
    int64_t first;

    STREW_DETAIL_ALWAYS_INLINE id_block operator*() const {
      const int64_t size = least(all.step_, all.part_.last - first);
      return {all.line_.read(first, size, all.buffer_), first, size};
    }
    STREW_DETAIL_ALWAYS_INLINE void operator++() { first += all.step_; }
    STREW_DETAIL_ALWAYS_INLINE bool operator!=(int64_t last) const { return first < last; }
  };

  id_blocks(const id_line& line, interval part) : id_blocks(line, part, tuning::block) {}

  /// Likewise, but in one piece if all those entries are stored, and need no decoding.
  static id_blocks of_any_size(const id_line& line, interval part) {
    return {line, part, line.is_direct() && part.last <= line.size() ? size_limit : tuning::block};
  }

  iterator begin() { return {*this, part_.first}; }
  int64_t end() const { return part_.last; }

 private:
  id_blocks(const id_line& line, interval part, int64_t step) : line_(line), part_(part), step_(step) {}

  id_line line_;
  interval part_;
  int64_t step_;
  int64_t buffer_[tuning::block];
};

/// All lines of a call's ids, offsets or starts, whatever kind of groups they came from.
struct id_lines {
  grouping grouped;
  id_source source;
  const int64_t* order = nullptr;  // A plan's: for each line, the items' positions in the order of their groups
  bool is_trusted = false;
  bool has_only_short_groups = false;  // Whether that has been shown (short_groups.hpp)
  const uint32_t* rows_of_groups =
      nullptr;  // For offsets in an order of visits (visit_order.hpp): each one's row of out

  int64_t entries() const { return grouped.ids.extent[grouped.axis]; }

  id_line line_at(int64_t offset) const {
    return {source, offset, grouped.ids.stride[grouped.axis], entries(), grouped.items};
  }
  STREW_DETAIL_NOINLINE id_line line(int64_t number) const {
    return line_at(grouped.line_offset(number, grouped.ids.stride));
  }

  /// All entries as one line, in the order of memory, if there are no gaps between them. Else the same lines.
  STREW_DETAIL_SET_UP id_lines joined() const {
    id_lines all = *this;
    geometry& shape = all.grouped.ids;
    geometry dense = shape;
    for (int k = 0; k < shape.rank; ++k)
      dense.extent[k] = shape.varies_along(k) ? shape.extent[k] : least<int64_t>(shape.extent[k], 1);
    axis_order::of(shape).make_dense(dense);
    for (int k = 0; k < shape.rank; ++k) {
      if (shape.varies_along(k) && shape.stride[k] != dense.stride[k]) return all;
    }
    shape = {1, {dense.size()}, {1}};
    all.grouped.axis = 0;
    return all;
  }

  /// The same lines, in which the padding reads as -1.
  id_lines hiding_padding() const {
    id_lines padded = *this;
    if (grouped.padding.value < 0) return padded;
    padded.source.hidden = grouped.padding.value;
    padded.source.direct = nullptr;
    return padded;
  }

  const int64_t* order_of(const id_line& ids) const {
    return order == nullptr || grouped.items == 0 ? nullptr : order + ids.offset() / entries() * grouped.items;
  }
};

/// Lines of `entries` entries each, one after another, which the back end has made itself.
inline id_lines packed_ids(grouping grouped, group_kind kind, const int64_t* data, int64_t entries) {
  grouped.ids = grouped.packed_lines(entries);
  grouped.kind = kind;
  return {grouped, source_of(data), nullptr, true};
}

/// The offsets of by_size.
inline id_lines equal_group_offsets(grouping grouped) {
  grouped.kind = group_kind::offsets;
  grouped.ids.extent[grouped.axis] = grouped.groups + 1;
  grouped.ids.stride[grouped.axis] = grouped.size;
  return {grouped, counting_source(), nullptr, true};
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
