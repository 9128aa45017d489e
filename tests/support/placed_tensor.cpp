#include "support/placed_tensor.hpp"

#include <algorithm>
#include <array>

namespace strew_test {
namespace {

constexpr std::byte poison_byte{0xff};

shape strides_for(shape extents, layout style) {
  for (std::int64_t& extent : extents) extent = std::max<std::int64_t>(extent, 1);
  if (style == layout::padded) extents.back() += 3;
  if (style == layout::transposed) std::reverse(extents.begin(), extents.end());

  shape strides = row_major_strides(extents);
  if (style == layout::transposed) std::reverse(strides.begin(), strides.end());
  for (std::int64_t& stride : strides) {
    if (style == layout::stepped) stride *= 2;
    if (style == layout::reversed) stride = -stride;
  }
  if (style == layout::reversed_rows) strides.front() = -strides.front();
  if (style == layout::broadcast_rows) strides.front() = 0;
  if (style == layout::broadcast_columns) strides.back() = 0;
  return strides;
}

}  // namespace

const char* name_of(layout style) {
  constexpr std::array names{"dense",    "misaligned",    "padded",         "transposed",       "stepped",
                             "reversed", "reversed_rows", "broadcast_rows", "broadcast_columns"};
  return names.at(static_cast<std::size_t>(style));
}

placed_tensor::placed_tensor(const backend& owner, const element_type& type, const shape& extents, layout style)
    : owner_(&owner), type_(type), view_{nullptr, extents, strides_for(extents, style)} {
  const std::vector<std::int64_t> offsets = element_offsets(extents, view_.strides);
  std::int64_t origin = style == layout::misaligned || style == layout::padded ? 1 : 0;
  std::int64_t end = origin;
  if (!offsets.empty()) {
    const auto [lowest, highest] = std::minmax_element(offsets.begin(), offsets.end());
    origin -= *lowest;
    end = origin + *highest + 1;  // No slack, so that a sanitizer sees an overrun by one element.
  }
  byte_offsets_.reserve(offsets.size());
  for (const std::int64_t offset : offsets) byte_offsets_.push_back(to_size(origin + offset) * type.size);

  bytes_ = to_size(end) * type.size;
  view_.memory = owner.allocate(bytes_);
  view_.data = static_cast<std::byte*>(view_.memory.get()) + to_size(origin) * type.size;
}

void placed_tensor::write(const std::vector<number>& values) {
  std::vector<std::byte> bytes(bytes_, poison_byte);
  for (std::size_t i = 0; i < values.size(); ++i) type_.store(values[i], &bytes[byte_offsets_.at(i)]);
  owner_->upload(view_.memory.get(), bytes.data(), bytes_);
}

tensor<number> placed_tensor::read() const {
  const std::vector<std::byte> bytes = download();
  tensor<number> result{view_.extents, {}};
  result.values.reserve(byte_offsets_.size());
  for (const std::size_t offset : byte_offsets_) result.values.push_back(type_.load(&bytes[offset]));
  return result;
}

bool placed_tensor::gaps_are_intact() const {
  const std::vector<std::byte> bytes = download();
  std::vector<bool> starts_element(bytes_);
  for (const std::size_t offset : byte_offsets_) starts_element[offset] = true;
  for (std::size_t i = 0; i < bytes_; i += starts_element[i] ? type_.size : 1) {
    if (!starts_element[i] && bytes[i] != poison_byte) return false;
  }
  return true;
}

std::vector<std::byte> placed_tensor::download() const {
  std::vector<std::byte> bytes(bytes_);
  owner_->download(bytes.data(), view_.memory.get(), bytes_);
  return bytes;
}

raw_view placed(const backend& owner, const element_type& type, const tensor<number>& input, layout style) {
  placed_tensor memory(owner, type, input.extents, style);
  memory.write(input.values);
  return memory.view();
}

}  // namespace strew_test
