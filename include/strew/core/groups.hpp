// The ways to say which item goes to which group. None of them reads its argument, and each keeps a temporary alive.
//
// The axes of an index (or of offsets, starts or lengths) line up with the items' leading axes, and its last axis is
// the reduced one, unless options().dim(k) names another. On the other axes an extent of 1 broadcasts.
#pragma once

#include <optional>

#include "array.hpp"
#include "error.hpp"
#include "geometry.hpp"

namespace strew {
namespace detail {

enum class group_kind { index, sorted_index, offsets, starts, lengths, size };

/// Whether there is an entry for each item, rather than for each group.
STREW_DETAIL_INLINE constexpr bool is_per_item(group_kind kind) {
  return kind == group_kind::index || kind == group_kind::sorted_index;
}

/// The id of padded(), which drops its item and is never an error.
struct padding_id {
  bool is_set = false;
  int64_t value = -1;  // As to_int64 reads it

  /// Unsigned ids from 2^63 - 1 on all read as INT64_MAX. If the padding is one of those, its bits must match too.
  bool needs_bits = false;
  int64_t bits = 0;
};

/// What shape checks need to know of any groups, a plan included.
struct group_spec {
  group_kind kind = group_kind::index;
  geometry shape;
  std::optional<int64_t> count;  // m, where the user or a plan states it
  std::optional<int64_t> dim;    // a plan's
  int64_t size = 0;              // of by_size
  padding_id padding = {};
  bool is_graph = false;  // Whether messages speak of edges and nodes
};

template <group_kind Kind, class Ids>
struct id_groups {
  static constexpr group_kind kind = Kind;
  static constexpr bool on_device = Ids::on_device;

  Ids ids;
  std::optional<int64_t> count;
  padding_id padding = {};

  group_spec spec() const {
    group_spec all;  // In braces, it would be cleared first.
    all.kind = Kind;
    all.shape = ids.shape;
    all.count = count;
    all.padding = padding;
    return all;
  }
};

template <class Groups>
inline constexpr bool has_ids = false;
template <group_kind Kind, class Ids>
inline constexpr bool has_ids<id_groups<Kind, Ids>> = is_per_item(Kind);

/// What padded() returns.
template <class Ids>
struct padded_ids {
  Ids ids;
  padding_id padding;
};

struct equal_groups {
  static constexpr group_kind kind = group_kind::size;
  static constexpr bool on_device = false;

  int64_t size;
  std::optional<int64_t> count;

  group_spec spec() const { return {kind, geometry{}, count, std::nullopt, size}; }
};

/// Returns `count`, or throws unless it is a valid size. `what` names it in the message.
int64_t checked_count(const char* what, int64_t count);

template <class T>
inline constexpr bool is_padded_ids = false;
template <class Ids>
inline constexpr bool is_padded_ids<padded_ids<Ids>> = true;

/// Groups that refer to an array, or to padded ids. Padding may stand anywhere, so those are never taken to be sorted.
template <group_kind Kind, class Ids>
auto make_groups(const Ids& ids, std::optional<int64_t> count = std::nullopt) {
  if constexpr (is_padded_ids<borrowed_t<Ids>>) {
    static_assert(is_per_item(Kind), "strew: only ids can be padded, not offsets, starts or lengths.");
    const auto& padded = detail::borrowed(ids);
    auto groups = detail::make_groups<group_kind::index>(padded.ids, count);
    groups.padding = padded.padding;
    using id = typename decltype(groups.ids)::value_type;
    groups.padding.needs_bits = std::is_unsigned_v<id> && sizeof(id) == 8 && padded.padding.value == INT64_MAX;
    return groups;
  } else {
    using id_array = decltype(detail::as_input(ids));
    static_assert(is_integer<typename id_array::value_type>,
                  "strew: ids, offsets and lengths must be of an integer type.");
    if (count) checked_count("the number of groups", *count);
    return id_groups<Kind, id_array>{detail::as_input(ids), count};
  }
}

template <group_kind Kind, class Ids>
auto make_owning_groups(Ids&& ids, std::optional<int64_t> count = std::nullopt) {
  keeper kept;
  const auto& held = kept(std::forward<Ids>(ids));
  return owning<decltype(detail::make_groups<Kind>(held))>{detail::make_groups<Kind>(held, count), kept.release()};
}

}  // namespace detail

/// Serves as ids or as an index. Items with the id k are left out, also of the count; k need not be in range.
/// A padded index is never required to be sorted.
template <class Ids, class Integer, std::enable_if_t<detail::is_integer<Integer>, int> = 0>
auto padded(Ids&& ids, Integer k) {
  static_assert(!detail::is_graph_part<detail::borrowed_t<Ids>>, "strew: the ids of a graph cannot be padded.");
  detail::keeper kept;
  auto source = detail::as_input(kept(std::forward<Ids>(ids)));
  const detail::padding_id padding{true, detail::to_int64(k), false, static_cast<std::int64_t>(k)};
  return kept.wrap(detail::padded_ids<decltype(source)>{source, padding});
}

/// Item i goes to group index[i], in any order.
template <class Index>
auto by_index(Index&& index) {
  return detail::make_owning_groups<detail::group_kind::index>(std::forward<Index>(index));
}

/// Likewise, stating the number of groups.
template <class Index>
auto by_index(Index&& index, std::int64_t m) {
  return detail::make_owning_groups<detail::group_kind::index>(std::forward<Index>(index), m);
}

/// Item i goes to group index[i], and the ids do not decrease (COO).
template <class Index>
auto by_sorted_index(Index&& index) {
  return detail::make_owning_groups<detail::group_kind::sorted_index>(std::forward<Index>(index));
}

template <class Index>
auto by_sorted_index(Index&& index, std::int64_t m) {
  return detail::make_owning_groups<detail::group_kind::sorted_index>(std::forward<Index>(index), m);
}

/// m + 1 entries: group g has the items from offsets[g] up to offsets[g + 1] (CSR). Other items belong to no group.
template <class Offsets>
auto by_offsets(Offsets&& offsets) {
  return detail::make_owning_groups<detail::group_kind::offsets>(std::forward<Offsets>(offsets));
}

/// m entries: like offsets, but the last group runs to the end.
template <class Starts>
auto by_starts(Starts&& starts) {
  return detail::make_owning_groups<detail::group_kind::starts>(std::forward<Starts>(starts));
}

/// m entries that add up to the number of items.
template <class Lengths>
auto by_lengths(Lengths&& lengths) {
  return detail::make_owning_groups<detail::group_kind::lengths>(std::forward<Lengths>(lengths));
}

/// Every group has k items.
inline detail::equal_groups by_size(std::int64_t k) {
  return {detail::checked_count("a group's size", k), std::nullopt};
}

/// Likewise, stating the number of groups, which make_plan needs.
inline detail::equal_groups by_size(std::int64_t k, std::int64_t m) {
  return {by_size(k).size, detail::checked_count("the number of groups", m)};
}

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "groups.inl"
#endif
