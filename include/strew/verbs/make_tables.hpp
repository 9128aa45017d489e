// The body of make_tables.
#pragma once

#include <iterator>
#include <memory>

#include "../core/table_list.hpp"
#include "../items/quantized.hpp"

namespace strew::detail {

/// How to list a table that is given as a `View`.
template <class View, class Inside = borrowed_t<View>>
struct table_traits {
  using array_type = decltype(detail::as_array(std::declval<View&>()));
  using element = array_element_t<array_type>;
  static constexpr bool on_device = array_type::on_device;
  static_assert(std::is_floating_point_v<element> || is_float16<std::remove_const_t<element>>,
                "strew: tables hold float, double, half or bfloat16, or are quantised.");

  static void add(table_list& tables, View& view) {
    const array_type table = detail::as_array(view);
    tables.element_bytes = sizeof(element);
    add_table(tables, table.first, table.shape);
  }
};

template <class View, class Format, class Memory>
struct table_traits<View, quantized_items<Format, Memory>> {
  using element = const Format;
  static constexpr bool on_device = quantized_items<Format, Memory>::on_device;

  static void add(table_list& tables, const View& view) {
    const quantized_items<Format, Memory>& table = detail::borrowed(view);
    tables.is_quantized = true;
    tables.refs.push_back({const_cast<uint8_t*>(table.bytes.first), table.shape.extent[1], table.bytes.shape.extent[1],
                           1, table.shape.extent[0]});
  }
};

template <class Traits, class Policy, class Views>
std::shared_ptr<const table_list> list_tables(const Policy& policy, Views&& views) {
  auto tables = std::make_shared<table_list>();
  const auto add_all = [&](auto& range) {
    keeper kept;
    for (auto&& view : range) Traits::add(*tables, kept(std::forward<decltype(view)>(view)));
    add_owner(tables->temporaries, kept.release());
  };
  if constexpr (std::is_lvalue_reference_v<Views> || !std::is_class_v<plain_t<Views>>) {
    add_all(views);
  } else {  // It may own the elements of its tables.
    const auto held = std::make_shared<std::remove_reference_t<Views>>(std::forward<Views>(views));
    tables->temporaries = held;
    add_all(*held);
  }
  check_tables(*tables);
  if constexpr (backend<Policy>::reaches_device) backend<Policy>::upload_tables(policy, *tables);
  return tables;
}

}  // namespace strew::detail
