// From the C descriptions to strew's arguments.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>

#include "backend.hpp"
#include "handle.hpp"
#include "strew_c.h"

struct strew_plan : strew::c::handle {};

namespace strew::c {

// The element type of an array. The list follows the enumeration, with void for the quantised formats.
template <strew_type Type>
using type_of = std::tuple_element_t<Type, std::tuple<float, double, half, bfloat16, std::int32_t, std::int64_t, void,
                                                      void, std::int8_t, std::int16_t, std::uint8_t, void, void>>;

// Those of a quantised format, and 0 for any other type.
constexpr int code_bits(strew_type type) {
  if (type == strew_quantized8 || type == strew_quantized8_first) return 8;
  return type == strew_quantized4 || type == strew_quantized4_first ? 4 : 0;
}

template <strew_type Format>
using row_layout = std::conditional_t<Format == strew_quantized8_first || Format == strew_quantized4_first,
                                      scale_bias_first, scale_bias_last>;

// The type of the numbers that an array stands for.
constexpr strew_type unpacked(strew_type type) { return code_bits(type) > 0 ? strew_float32 : type; }

// The type in which rows of such floats are added up and updated.
constexpr strew_type computed(strew_type type) { return type == strew_float64 ? strew_float64 : strew_float32; }

// The type of a call's ids, from the first array that is given. A call without ids takes the kernel for 64-bit ones.
inline int id_type(const strew_array& first, const strew_array& second = {}) {
  if (first.rank > 0) return first.type;
  return second.rank > 0 ? second.type : strew_int64;
}

struct axis_list {
  const std::int64_t* first;
  int rank;

  const std::int64_t* begin() const { return first; }
  const std::int64_t* end() const { return first + rank; }
};

inline void require(bool holds, const char* name, const char* rule) {
  if (!holds) throw std::invalid_argument(std::string(name) + " must " + rule);
}

template <strew_type Type, class T = const type_of<Type>>
auto input(const char* name, const strew_array& array) {
  require(array.rank >= 1 && array.rank <= strew_max_rank, name, "be given, with a rank from 1 to 8");
  require(array.type == Type, name, "have the type that goes with the other arguments");
  return view(static_cast<T*>(array.data), axis_list{array.extents, array.rank}, axis_list{array.strides, array.rank});
}

template <strew_type Type>
auto output(const char* name, const strew_array& array) {
  return input<Type, type_of<Type>>(name, array);
}

template <bool IsWanted, strew_type Type>
auto output_if(const char* name, const strew_array& array) {
  if constexpr (IsWanted) {
    return output<Type>(name, array);
  } else {
    return none;
  }
}

inline options options_of(const strew_how& how) {
  options asked = how.dim != 0 || (how.options & strew_along_dim) ? options().dim(how.dim) : options();
  if (how.options & strew_include_self) asked = asked.include_self();
  if (how.options & strew_keep_empty) asked = asked.keep_empty();
  if (how.options & strew_skip_out_of_range) asked = asked.skip_out_of_range();
  if (how.options & strew_unchecked) asked = asked.unchecked();
  if (how.options & strew_split_ties) asked = asked.split_ties();
  return asked;
}

template <strew_type Type>
auto values_of(const strew_array& array) {
  if constexpr (unpacked(Type) == Type) {
    return input<Type>("values", array);
  } else {
    require(array.rank == 2 && array.type == Type, "a quantised table", "have rank 2, and the format of the others");
    const auto* bytes = static_cast<const std::uint8_t*>(array.data);
    if constexpr (code_bits(Type) == 8) {
      return quantized8(bytes, array.extents[0], array.extents[1], row_layout<Type>{});
    } else {
      return quantized4(bytes, array.extents[0], array.extents[1], row_layout<Type>{});
    }
  }
}

template <strew_form Form, strew_type Value, strew_type Id>
auto items_of(const strew_items& items) {
  const auto values = values_of<Value>(items.values);
  if constexpr (Form == strew_stored) {
    return values;
  } else if constexpr (Form == strew_expanded) {
    return expanded(values, by_offsets(input<Id>("ids", items.ids)));
  } else {
    const auto ids = input<Id>("ids", items.ids);
    const auto rows = items.padding ? gathered(values, padded(ids, *items.padding)) : gathered(values, ids);
    if constexpr (Form == strew_weighted_gathered) {
      return weighted(rows, input<unpacked(Value)>("weights", items.weights));
    } else {
      return rows;
    }
  }
}

template <strew_type Id, class F>
void visit_groups(const strew_groups& groups, const F& f) {
  const auto ids = [&] { return input<Id>("the groups' ids", groups.ids); };
  switch (groups.grouping) {
    case strew_by_index: return f(groups.size > 0 ? by_index(ids(), groups.size) : by_index(ids()));
    case strew_by_sorted_index:
      return f(groups.size > 0 ? by_sorted_index(ids(), groups.size) : by_sorted_index(ids()));
    case strew_by_offsets: return f(by_offsets(ids()));
    case strew_by_starts: return f(by_starts(ids()));
    case strew_by_lengths: return f(by_lengths(ids()));
    case strew_by_size: return f(by_size(groups.size));
    case strew_by_plan: return f(held<plan_type>("plan", groups.plan));
    default: throw std::invalid_argument("grouping is not a strew_grouping");
  }
}

}  // namespace strew::c
