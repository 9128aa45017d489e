// The look-ups of a call with many tables, and the leaves through which kernels read one table's rows.
#pragma once

#include "../core/table_list.hpp"
#include "quantized.hpp"
#include "weighted.hpp"

namespace strew::detail {

/// How tables of T are read. T is a number, or a quantized_format.
template <class T>
struct table_reader {
  using leaf = strided_batches<const T*>;

  STREW_DETAIL_INLINE static leaf leaf_of(const table_ref& table) {
    return {{}, static_cast<const T*>(table.first), {{}, table.row_stride, table.column_stride}};
  }
};

template <int Bits, class Layout>
struct table_reader<quantized_format<Bits, Layout>> {
  using leaf = quantized_rows<quantized_format<Bits, Layout>, strided_batches<const uint8_t*>>;

  STREW_DETAIL_INLINE static leaf leaf_of(const table_ref& table) {
    return {{}, {{}, 0, 1}, table_reader<uint8_t>::leaf_of(table), 0, table.rows, table.width};
  }
};

/// The ids or the weights of all features, in row-major order.
template <class Array, entry_kind Kind>
struct flat_entries {
  using value_type = typename Array::value_type;
  static constexpr bool on_device = Array::on_device;
  static constexpr const char* name = Kind == entry_kind::ids ? "ids" : "weights";

  Array given;
  entry_placement placed = entry_placement::flat(name, given.shape, 0);

  int64_t size() const { return placed.shape.extent[0]; }
  footprint memory() const { return detail::footprint_of(name, given); }
  auto entries() const { return placed.template batches<Kind>(given.first, layout{}); }
};

struct no_weights {
  static constexpr bool on_device = false;

  static footprint memory() { return {"weights", nullptr, 0, nullptr}; }
  no_weights entries() const { return *this; }
};

template <class Ids, class Weights>
struct table_lookups {
  static constexpr bool on_device = Ids::on_device || Weights::on_device;
  static constexpr bool has_weights = !std::is_same_v<Weights, no_weights>;

  flat_entries<Ids, entry_kind::ids> ids;
  padding_id padding;
  Weights weights;
};

template <class Ids>
auto make_table_lookups(const Ids& ids) {
  const auto index = detail::make_groups<group_kind::index>(ids);
  return table_lookups<decltype(index.ids), no_weights>{{index.ids}, index.padding, {}};
}

template <class Ids, class Weights>
auto make_table_lookups(const Ids& ids, const Weights& weights) {
  const auto index = detail::make_groups<group_kind::index>(ids);
  using factors = flat_entries<decltype(detail::as_input(weights)), entry_kind::weights>;
  static_assert(is_real<typename factors::value_type>, "strew: the weights of bags must be real numbers.");
  table_lookups<decltype(index.ids), factors> lookups{{index.ids}, index.padding, {detail::as_input(weights)}};
  check_item_count("weights", lookups.weights.size(), {0, lookups.ids.size(), {}});
  return lookups;
}

/// The kernel form of some rows times their weights, if they have any.
template <bool KeepsWeight, class Rows, class Weights>
auto times_weights(const Rows& rows, [[maybe_unused]] const Weights& weights) {
  if constexpr (std::is_same_v<Weights, no_weights>) {
    return rows;
  } else {
    using product = product_t<typename Rows::value_type, typename Weights::value_type>;
    return weighted_rows<Rows, Weights, product, KeepsWeight>::with_children(rows, weights);
  }
}

/// How much of its bag's gradient a look-up gets.
enum class bag_share { whole, by_count, by_root };

template <class T>
STREW_DETAIL_INLINE T share_of_bag(bag_share share, int64_t count) {
  if (share == bag_share::whole) return 1;
  const auto divisor = static_cast<T>(greatest<int64_t>(count, 1));
  return 1 / (share == bag_share::by_root ? math::sqrt(divisor) : divisor);
}

}  // namespace strew::detail
