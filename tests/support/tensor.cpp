#include "support/tensor.hpp"

namespace strew_test {

// Not inline, or the linker could keep an unoptimised copy from a test.
std::vector<std::int64_t> element_offsets(const shape& extents, const shape& strides) {
  std::vector<std::int64_t> offsets{0};
  for (std::size_t k = 0; k < extents.size(); ++k) {
    std::vector<std::int64_t> next(offsets.size() * to_size(extents[k]));
    auto to = next.begin();
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < extents[k]; ++i) *to++ = offset + i * strides[k];
    }
    offsets = std::move(next);
  }
  return offsets;
}

}  // namespace strew_test
