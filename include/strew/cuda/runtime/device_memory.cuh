// Finds where arguments lie, and refuses memory that the device cannot reach, before anything is launched.
#pragma once

#include <cstdint>
#include <utility>

#include "../../core/arguments.hpp"
#include "context.cuh"
#include "lanes.cuh"

namespace strew::detail {

/// The iterator of a thrust::device_vector is a normal_iterator. It is known by its injected class name, since Thrust's
/// headers take longer to compile than most calls do.
template <class Iterator>
struct is_contiguous_on_device<Iterator, std::void_t<device_pointer_t<Iterator>, class Iterator::normal_iterator>>
    : std::is_same<Iterator, class Iterator::normal_iterator> {};

namespace gpu {

template <class Iterator>
using base_t = decltype(std::declval<const Iterator&>().base());

template <class Iterator>
using zipped_t = decltype(std::declval<const Iterator&>().get_iterator_tuple());

inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Iterator>
void check_element(const context& ctx, const char* name, const Iterator& first, const Iterator& second);

/// Checks each iterator of a zip iterator's tuple. Empty parts, with which older tuples are padded, hold no address.
template <size_t I = 0, template <class...> class Tuple, class... Parts>
void check_parts([[maybe_unused]] const context& ctx, [[maybe_unused]] const char* name,
                 [[maybe_unused]] const Tuple<Parts...>& first, [[maybe_unused]] const Tuple<Parts...>& second) {
  if constexpr (I < sizeof...(Parts)) {
    constexpr bool is_empty[] = {std::is_empty_v<Parts>...};
    using std::get;
    if constexpr (!is_empty[I]) gpu::check_element(ctx, name, get<I>(first), get<I>(second));
    gpu::check_parts<I + 1>(ctx, name, first, second);
  }
}

/// Checks the element between two neighbouring iterators, through adaptors such as Thrust's. It takes both, since a
/// reversed iterator holds the address past its element.
template <class Iterator>
void check_element([[maybe_unused]] const context& ctx, [[maybe_unused]] const char* name,
                   [[maybe_unused]] const Iterator& first, [[maybe_unused]] const Iterator& second) {
  if constexpr (std::is_pointer_v<Iterator> && std::is_convertible_v<Iterator, const void*>) {
    const bool ascends = reinterpret_cast<std::uintptr_t>(first) <= reinterpret_cast<std::uintptr_t>(second);
    ctx.check_argument(name, ascends ? first : second);
  } else if constexpr (detected<zipped_t, Iterator>) {
    gpu::check_parts(ctx, name, first.get_iterator_tuple(), second.get_iterator_tuple());
  } else if constexpr (detected<base_t, Iterator>) {
    gpu::check_element(ctx, name, first.base(), second.base());
  }
}

/// Checks the first element of a pointer or an iterator, which must have one.
template <class Iterator>
void check_iterator([[maybe_unused]] const context& ctx, [[maybe_unused]] const char* name,
                    [[maybe_unused]] const Iterator& first) {
  if constexpr (std::is_pointer_v<Iterator>) {
    ctx.check_argument(name, first);
  } else if constexpr (detected<base_t, Iterator> || detected<zipped_t, Iterator>) {
    gpu::check_element<Iterator>(ctx, name, first, first + 1);
  }
}

template <class Iterator>
void check_memory(const context& ctx, const char* name, const strided_batches<Iterator>& array) {
  gpu::check_iterator(ctx, name, array.first);
}

template <class... Outputs>
void check_memory(const context& ctx, const char* name, const writer<Outputs...>& out) {
  detail::unpack(out.outputs, [&](const Outputs&... outputs) { (gpu::check_memory(ctx, name, outputs), ...); });
}

/// Checks every array that some items list. Iterators list no address: see check_item_iterator.
template <class Items>
void check_item_memory(const context& ctx, const Items& items) {
  if (!ctx.is_dry_run) return;
  argument_list inputs;
  items.list_inputs(inputs);
  for (size_t k = 0; k < inputs.size; ++k) {
    const footprint& array = inputs.all[k];
    if (array.element_bytes > 0 && array.shape->size() > 0) ctx.check_argument(array.name, array.address);
  }
}

/// Checks items that come from an iterator. Lazy items have only pointers, and need nothing here.
template <class Rows>
void check_item_iterator(const context& /*ctx*/, const Rows& /*rows*/) {}

template <class Iterator, std::enable_if_t<!std::is_pointer_v<Iterator>, int> = 0>
void check_item_iterator(const context& ctx, const strided_batches<Iterator>& rows) {
  gpu::check_iterator(ctx, "items", rows.first);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace gpu
}  // namespace strew::detail
