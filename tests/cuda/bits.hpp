#pragma once

#include <cstdint>
#include <cstring>

#include "support/backend.hpp"

namespace strew_test {

// Takes up to the first 8 bytes of the value.
template <class T>
std::uint64_t hash_with(std::uint64_t hash, const T& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
  return (hash ^ (hash >> 29) ^ bits) * 0x9e3779b97f4a7c15;
}

// Dense and compact, with half of the look-ups on one row.
std::uint64_t hash_of_table_gradients(const backend& where, bool any_order);

// Of two tables after two steps of training, with half of the look-ups on one row of each.
std::uint64_t hash_of_trained_tables(const backend& where);

// Of running sums along two groups.
std::uint64_t hash_of_scans(const backend& where);

}  // namespace strew_test
