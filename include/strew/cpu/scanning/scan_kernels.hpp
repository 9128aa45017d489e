// The interface between the passes of the step `scan`, which know no value type, and its kernels.
//
// A group is cut into *pieces* of tuning::scan_piece_items, counted from its first item. Each piece is scanned from the
// identity, and its results are appended to its *carry*, the state of all pieces before it (carry_tree.hpp). So no
// chain of roundings is long, and the bits are the same whether one thread or many take the pieces.
#pragma once

#include "../ids/id_lines.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Some columns of one batch. A *row of states* has a state for each, laid out as the kernels like.
struct scan_strip {
  batch_index batch;
  interval columns;
  const int64_t* order;  // The position at each place, or null if that is the place itself
};

struct row_format {
  int64_t bytes;  // A multiple of the alignment
  int64_t alignment;
};

struct scan_carry {
  std::byte* states = nullptr;  // May be null for a group's first piece
  int64_t items = 0;
};

/// Pieces that follow one another, and all have the same carry.
struct piece_list {
  int64_t start;
  const int64_t* ends;
  int64_t size;
  scan_carry carry;
  bool is_written;    // Or else only folded
  std::byte* states;  // Gets those of the last piece, without the carry
};

struct pieces_done {
  int64_t pieces;
  int64_t last_items;  // Of the last, without those that are dropped
};

/// How far a group has come, where ids are unsorted.
struct scan_tally {
  uint32_t node;   // In the carry_tree, of its last full piece
  uint32_t items;  // Since then
};

/// Has a slot for each group: a row of states, and then a tally.
struct scan_table {
  std::byte* slots;
  int64_t tally_offset;
  int64_t slot_bytes;
  int64_t groups;
  bool is_uncached;
};

class carry_tree;

class scan_kernels {
 public:
  virtual row_format format(interval columns) const = 0;

  /// Fills a row of states with the identity.
  virtual void clear(interval columns, std::byte* states) const = 0;

  /// `into` may be one of the other two.
  virtual void append(interval columns, std::byte* earlier, std::byte* later, std::byte* into) const = 0;

  /// Scans the list up to the first run that is too long to be a piece.
  virtual pieces_done scan_pieces(const scan_strip& strip, const piece_list& pieces) const = 0;

  /// Takes items as they come, each into its group's slot.
  virtual void scan_by_ids(const scan_strip& strip, id_block ids, scan_table table, carry_tree& carries) const = 0;

  virtual void write_zeros(const scan_strip& strip, interval places) const = 0;

 protected:
  ~scan_kernels() = default;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
