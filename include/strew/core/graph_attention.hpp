// The gradient of the usual forms of attention through a graph, with the expressions reduced to their arrays of floats.
#pragma once

#include <cstdint>

namespace strew::detail {

/// An edge runs from s to t. Sums run over a head's columns.
enum class score_form {
  gat,    // leaky_relu(source[s] + target[t], factor), of one column
  dot,    // sum(source[s] * target[t]) * factor
  gatv2,  // sum(vector * leaky_relu(source[s] + target[t], factor)), where the values are `source` too
};

/// Rows whose heads and columns have no gaps.
template <class T>
struct pitched_rows {
  T* first = nullptr;
  int64_t pitch = 0;

  T* operator[](int64_t row) const { return first + row * pitch; }
};

struct attention_operand {
  pitched_rows<const float> values;
  pitched_rows<float> gradient;
};

struct graph_attention {
  int64_t heads = 0;
  int64_t score_width = 0;  // Of a head of source, target and vector
  int64_t value_width = 0;
  float factor = 1;
  attention_operand source;
  attention_operand target;
  attention_operand vector;  // One row, but its gradient has a term for each target
  attention_operand values;
  pitched_rows<const float> out;
  pitched_rows<const float> stats;
  pitched_rows<const float> grad_out;
};

}  // namespace strew::detail
