#include "stress/support/strided.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>

namespace strew_test::stress {
namespace {

constexpr std::byte gap_byte{0xff};

shape offsets_of(const shape& extents, const shape& strides) {
  return element_count(extents) == 0 ? shape{} : element_offsets(extents, strides);
}

std::byte* address(const raw_view& view, std::size_t size, std::int64_t offset) {
  return static_cast<std::byte*>(view.data) + offset * static_cast<std::int64_t>(size);
}

shape nested_strides(random_source& random, const shape& extents) {
  std::vector<std::size_t> order(extents.size());
  std::iota(order.rbegin(), order.rend(), 0);
  const auto any_axis = [&] { return to_size(random.between(0, length(order) - 1)); };
  while (random.chance(0.3)) std::swap(order[0], order[any_axis()]);

  const std::size_t stepped = random.chance(0.2) ? any_axis() : extents.size();
  shape strides(extents.size());
  std::int64_t step = 1;
  for (const std::size_t k : order) {
    if (k == stepped) step *= random.between(2, 3);
    strides[k] = random.chance(0.2) ? -step : step;
    step = step * std::max<std::int64_t>(extents[k], 1) + random.one_of({0, 0, 0, 1});
  }
  return strides;
}

}  // namespace

bytes contents(const raw_view& view, std::size_t size) {
  const shape offsets = offsets_of(view.extents, view.strides);
  bytes elements(offsets.size() * size);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    std::memcpy(&elements[i * size], address(view, size, offsets[i]), size);
  }
  return elements;
}

void overwrite(const raw_view& view, std::size_t size, const bytes& elements) {
  const shape offsets = offsets_of(view.extents, view.strides);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    std::memcpy(address(view, size, offsets[i]), &elements.at(i * size), size);
  }
}

bool reaches_an_element_twice(const shape& extents, const shape& strides) {
  shape offsets = offsets_of(extents, strides);
  std::sort(offsets.begin(), offsets.end());
  return std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end();
}

shape random_strides(random_source& random, const shape& extents, bool may_overlap) {
  const std::int64_t count = element_count(extents);
  shape strides = nested_strides(random, extents);
  if (count <= 200 && random.chance(0.2)) {
    shape tangled = strides;
    for (std::int64_t& stride : tangled) stride = random.between(-count, count);
    if (may_overlap || !reaches_an_element_twice(extents, tangled)) strides = tangled;
  }
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if ((count == 0 || extents[k] == 1) && random.chance(0.3)) {
      strides[k] = random.one_of<std::int64_t>({0, INT64_MIN, INT64_MAX, std::int64_t{1} << 61, -77});
    }
  }
  return strides;
}

strided_array::strided_array(const shape& extents, const shape& strides, std::size_t size, const bytes& elements)
    : view_{nullptr, extents, strides}, size_(size) {
  const shape offsets = offsets_of(extents, strides);
  if (offsets.empty()) return;
  const auto [lowest, highest] = std::minmax_element(offsets.begin(), offsets.end());
  bytes_ = to_size(*highest - *lowest + 1) * size;
  const auto memory = std::make_shared<bytes>(bytes_, gap_byte);
  view_.memory = {memory, memory->data()};
  view_.data = memory->data() + to_size(-*lowest) * size;
  overwrite(view_, size, elements);
}

bool strided_array::gaps_are_intact() const {
  if (bytes_ == 0) return true;
  const auto* first = static_cast<const std::byte*>(view_.memory.get());
  bytes rest(first, first + bytes_);
  for (const std::int64_t offset : offsets_of(view_.extents, view_.strides)) {
    std::fill_n(rest.begin() + (address(view_, size_, offset) - first), size_, gap_byte);
  }
  return rest == bytes(bytes_, gap_byte);
}

raw_view restrided(random_source& random, const raw_view& view, std::size_t size) {
  return strided_array(view.extents, random_strides(random, view.extents, false), size, contents(view, size)).view();
}

}  // namespace strew_test::stress
