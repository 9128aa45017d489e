// cuSPARSE's products. They have a library of their own, so that a machine without cuSPARSE loses only them.
#include <cstddef>

#include "gpu/native/call.hpp"
#include "tool/cuda/sparse_product.hpp"

namespace strew::bench {
namespace {

call multiply(const operands& o, bool is_coo, std::size_t algorithm) {
  auto* dense = static_cast<float*>(const_cast<void*>(o.values));
  return sparse_product({is_coo, o.groups, o.items, o.items, o.width, o.matrix_rows, o.matrix_columns, o.matrix_values,
                         dense, static_cast<float*>(o.out)},
                        algorithm, o.stream);
}

}  // namespace
}  // namespace strew::bench

STREW_TIMED_CALL(csr_0, multiply(o, false, 0))
STREW_TIMED_CALL(csr_1, multiply(o, false, 1))
STREW_TIMED_CALL(coo_0, multiply(o, true, 0))
STREW_TIMED_CALL(coo_1, multiply(o, true, 1))
