#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_quantize_call& call) { return {call.table.type, call.out.type}; }

template <strew_type Value, strew_type Format>
void run_quantize(const strew_quantize_call& call) {
  const auto table = input<Value>("table", call.table);
  require(call.out.rank == 2 && call.out.extents[0] == call.table.extents[0] &&
              call.out.extents[1] == call.table.extents[1],
          "out", "have the table's extents");
  auto* bytes = static_cast<std::uint8_t*>(call.out.data);
  if constexpr (code_bits(Format) == 8) {
    quantize8(table, bytes, row_layout<Format>{});
  } else {
    quantize4(table, bytes, row_layout<Format>{});
  }
}

}  // namespace strew::c
