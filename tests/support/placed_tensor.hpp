// Tensors in a back end's memory, in the layouts that users' arrays come in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "support/backend.hpp"
#include "support/element_type.hpp"
#include "support/tensor.hpp"

namespace strew_test {

enum class layout {
  dense,
  misaligned,         // Dense, one element past an aligned address.
  padded,             // A column range of a wider array.
  transposed,         // Column-major.
  stepped,            // Every second element.
  reversed,           // Negative strides on every axis.
  reversed_rows,      // A negative stride on the first axis.
  broadcast_rows,     // Stride 0 on the first axis; for inputs.
  broadcast_columns,  // Stride 0 on the last axis; for inputs.
};

inline const std::vector<layout> writable_layouts{layout::dense,        layout::misaligned, layout::padded,
                                                  layout::transposed,   layout::stepped,    layout::reversed,
                                                  layout::reversed_rows};

const char* name_of(layout style);

// A view without its type.
struct raw_view {
  void* data = nullptr;
  shape extents;
  shape strides;
  std::shared_ptr<void> memory = nullptr;  // If set, what keeps the data alive.
};

inline raw_view dense(void* data, const shape& extents) { return {data, extents, row_major_strides(extents)}; }

// Every byte that was given no value is 0xff: a NaN, a bad id or a bad bool to whoever reads it.
class placed_tensor {
 public:
  placed_tensor(const backend& owner, const element_type& type, const shape& extents, layout style);

  // All of the values, or none. Under a broadcast, the last one that lands on an element stays.
  void write(const std::vector<number>& values);

  tensor<number> read() const;
  bool gaps_are_intact() const;
  const raw_view& view() const { return view_; }

 private:
  std::vector<std::byte> download() const;

  const backend* owner_;
  element_type type_;
  std::vector<std::size_t> byte_offsets_;  // Of each element, from the start of the memory.
  std::size_t bytes_ = 0;
  raw_view view_;
};

// For an input that needs no more than placing.
raw_view placed(const backend& owner, const element_type& type, const tensor<number>& input,
                layout style = layout::dense);

}  // namespace strew_test
