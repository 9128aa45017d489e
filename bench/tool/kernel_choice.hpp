// Which kernels a translation unit compiles: its part of those that the build's patterns name.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "tool/call_arguments.hpp"

namespace strew::bench {

struct kernel_choice {
  std::array<std::size_t, kernel_key::count> keys{};
  std::size_t size = 0;
};

// Reads the fields of patterns such as "csr/max/half */sum/* gather/-/float", where - stands for no reducer.
class pattern_reader {
 public:
  struct range {
    std::size_t first;
    std::size_t last;
  };

  constexpr explicit pattern_reader(std::string_view patterns) : rest_(patterns) {}

  constexpr bool is_done() const { return rest_.empty(); }

  // `count` exceeds the number of names if - is allowed.
  template <std::size_t N>
  constexpr range next(const std::array<std::string_view, N>& names, std::size_t count) {
    std::size_t length = 0;
    while (length < rest_.size() && rest_[length] != '/' && rest_[length] != ' ') ++length;
    const std::string_view field = rest_.substr(0, length);
    rest_.remove_prefix(length < rest_.size() ? length + 1 : length);
    if (field == "*") return {0, count};
    for (std::size_t k = 0; k < count; ++k) {
      if (field == (k < N ? names[k] : "-")) return {k, k + 1};
    }
    throw std::invalid_argument("STREW_BENCH_KERNELS takes patterns of OPERATION/REDUCER/TYPE, with names from --help");
  }

 private:
  std::string_view rest_;
};

constexpr kernel_choice choose_kernels(std::string_view patterns, std::size_t part, std::size_t parts) {
  std::array<bool, kernel_key::count> is_named{};
  for (pattern_reader reader(patterns); !reader.is_done();) {
    const auto operations = reader.next(operation_names, kernel_key::operations);
    const auto reducers = reader.next(reduction_names, kernel_key::reducers);
    const auto types = reader.next(element_names, kernel_key::types);
    for (std::size_t op = operations.first; op < operations.last; ++op) {
      for (std::size_t reducer = reducers.first; reducer < reducers.last; ++reducer) {
        for (std::size_t type = types.first; type < types.last; ++type)
          is_named[kernel_key::number(op, reducer, type)] = true;
      }
    }
  }

  kernel_choice all;
  for (std::size_t key = 0; key < kernel_key::count; ++key) {
    const operation op = kernel_key::op(key);
    if (is_named[key] && takes(op, kernel_key::reducer(key)) && takes(op, kernel_key::type(key)))
      all.keys[all.size++] = key;
  }
  kernel_choice own;
  for (std::size_t k = all.size * part / parts; k < all.size * (part + 1) / parts; ++k)
    own.keys[own.size++] = all.keys[k];
  return own;
}

}  // namespace strew::bench
