// Keys: ids that are few among many, so that they must be sorted to find the distinct ones.
#pragma once

#include "backend.hpp"

namespace strew {
namespace detail {

/// Ids must be in range. Keys may be anything, and unsigned ones of 64 bits are read as signed ones with their bits.
enum class key_kind { id, signed_key, unsigned_key };

/// Tells which keys have a group, and how keys are ordered.
struct key_rule {
  key_kind kind;
  int64_t limit;  // Of ids
  bool is_padded;
  int64_t padding;

  key_rule(key_kind given, const grouping& grouped)
      : kind(given), limit(grouped.groups), is_padded(grouped.padding.is_set), padding(grouped.padding.value) {}

  STREW_DETAIL_INLINE bool admits(int64_t entry) const {
    return (kind != key_kind::id || in_range(entry, limit)) && !(is_padded && entry == padding);
  }

  /// The key as an unsigned number with the same order.
  STREW_DETAIL_INLINE uint64_t ordinal(int64_t entry) const {
    return static_cast<uint64_t>(entry) ^ (kind == key_kind::signed_key ? uint64_t{1} << 63 : 0);
  }
};

/// The range and the varying bits of some keys' ordinals. It is all zeros for no keys, and merges by maximum and "or",
/// for which GPUs have atomics.
struct key_summary {
  uint64_t highest = 0;
  uint64_t lowest_inverted = 0;
  uint64_t ones = 0;   // The bits that are set in any
  uint64_t zeros = 0;  // Those that are clear in any

  STREW_DETAIL_INLINE key_summary with(const key_summary& other) const {
    return {greatest(highest, other.highest), greatest(lowest_inverted, other.lowest_inverted), ones | other.ones,
            zeros | other.zeros};
  }

  STREW_DETAIL_INLINE key_summary with(uint64_t ordinal) const { return with({ordinal, ~ordinal, ordinal, ~ordinal}); }

  /// The summary of unread keys that are known to lie in [0, highest].
  static key_summary up_to(uint64_t highest) { return {highest, UINT64_MAX, UINT64_MAX, UINT64_MAX}; }
};

constexpr int significant_bits(uint64_t value) {
  int bits = 0;
  for (; value != 0; value >>= 1) ++bits;
  return bits;
}

/// Maps keys, in order, to codes of few bits, and entries that have no group to the highest code.
///
/// A code is a key's distance from the lowest, or else only the fields of bits that vary, as in packed coordinates.
class key_code {
 public:
  key_code(const key_rule& rule, const key_summary& seen) : rule_(rule) {
    if ((seen.ones | seen.zeros) == 0) return;
    take_fields(seen.ones & seen.zeros);
    base_ = ~seen.zeros;
    if (const uint64_t lowest = ~seen.lowest_inverted; seen.highest - lowest <= squeeze(seen.highest)) {
      take_fields(UINT64_MAX);
      base_ = lowest;
    }
    highest_ = squeeze(seen.highest);
    if (rule.kind != key_kind::id && !rule.is_padded) return;
    if (highest_ < UINT64_MAX) {
      ++highest_;
    } else {
      gap_ = squeeze(rule.ordinal(rule.padding));
    }
  }

  STREW_DETAIL_INLINE const key_rule& rule() const { return rule_; }
  int bits() const { return significant_bits(highest_); }

  STREW_DETAIL_INLINE uint64_t operator()(int64_t entry) const {
    const uint64_t code = squeeze(rule_.ordinal(entry));
    return rule_.admits(entry) ? code - (code > gap_ ? 1 : 0) : highest_;
  }

 private:
  static constexpr int most_fields = 4;

  /// Splits the varying bits into fields of adjacent ones. The last field takes all that remain.
  void take_fields(uint64_t varying) {
    for (int k = 0, used = 0; k < most_fields; ++k) {
      const uint64_t lowest = varying & (0 - varying);
      const uint64_t field = k + 1 < most_fields ? varying & ~(varying + lowest) : varying;
      masks_[k] = field;
      shifts_[k] = field == 0 ? 0 : significant_bits(lowest) - 1 - used;
      used = significant_bits(field >> shifts_[k]);
      varying &= ~field;
    }
  }

  STREW_DETAIL_INLINE uint64_t squeeze(uint64_t ordinal) const {
    const uint64_t distance = ordinal - base_;
    uint64_t code = (distance & masks_[0]) >> shifts_[0];
    if (masks_[1] == 0) return code;
    for (int k = 1; k < most_fields; ++k) code |= (distance & masks_[k]) >> shifts_[k];
    return code;
  }

  key_rule rule_;
  uint64_t base_ = 0;
  uint64_t masks_[most_fields] = {};
  int shifts_[most_fields] = {};
  uint64_t highest_ = 0;
  uint64_t gap_ = UINT64_MAX;  // Where keys need all 64 bits, those above the padding move down to free a code.
};

/// What the step `distinct` returns: the same items, grouped by the ranks of their ids among the distinct ones of
/// their line. Where the host cannot know how many there are, grouped.groups is `room`. Spare groups are empty.
template <class Groups>
struct distinct_groups {
  grouping grouped;
  Groups groups;
  int64_t room;           // The most that a line could have
  const int64_t* ids;     // `room` places for each line, of which the first hold its distinct ids, ascending
  const int64_t* counts;  // For each line
};

inline int64_t room_for_distinct(const grouping& grouped) { return least(grouped.items, grouped.groups); }

/// The grouping by ranks, which are packed line after line, and out of range where an item has no group.
inline grouping ranked(grouping grouped, int64_t groups) {
  grouped.ids = grouped.packed_lines(grouped.items);
  grouped.groups = groups;
  grouped.skip_out_of_range = true;
  grouped.padding = {};
  return grouped;
}

template <class Key, class Index>
struct key_groups {
  static constexpr bool on_device = Index::on_device;
  static constexpr key_kind kind = std::is_signed_v<Key> ? key_kind::signed_key : key_kind::unsigned_key;

  Index index;
};

template <class Key, class Index>
inline constexpr bool is_by_key<key_groups<Key, Index>> = true;

template <class Key, class Memory>
auto make_key_groups(const array<const Key*, Memory>& keys) {
  if constexpr (is_integer<Key>) {
    static_assert(sizeof(Key) <= sizeof(int64_t), "strew: keys must have at most 64 bits.");
    using read = std::conditional_t<sizeof(Key) == sizeof(int64_t), std::make_signed_t<Key>, Key>;
    const auto index = detail::make_groups<group_kind::index>(
        array<const read*, Memory>{reinterpret_cast<const read*>(keys.first), keys.shape}, 0);
    return key_groups<Key, plain_t<decltype(index)>>{index};
  } else {
    static_assert(is_integer<Key>, "strew: keys must be of an integer type. Round coordinates to cells first.");
    return key_groups<int, id_groups<group_kind::index, array<const int*>>>{};  // So that no other error follows
  }
}

template <class Keys>
auto make_key_groups(const padded_ids<Keys>& padded) {
  using key = typename Keys::value_type;
  auto keys = detail::make_key_groups(padded.ids);
  const padding_id& padding = padded.padding;
  // The same bits stand for a negative number and for one from 2^63 on.
  const bool can_occur = std::is_signed_v<key> ? padding.value == padding.bits : padding.value >= 0;
  if (can_occur) keys.index.padding = {true, padding.bits};
  return keys;
}

}  // namespace detail

/// For make_plan: a group for each distinct key, in ascending order. Keys may be any integers, or padded().
template <class Keys>
auto by_key(Keys&& keys) {
  detail::keeper kept;
  if constexpr (detail::is_padded_ids<detail::borrowed_t<Keys>>) {
    return kept.wrap(detail::make_key_groups(kept(keys).value));
  } else {
    return kept.wrap(detail::make_key_groups(detail::as_input(kept(std::forward<Keys>(keys)))));
  }
}

}  // namespace strew
