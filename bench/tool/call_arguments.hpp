// A case's arguments with their types erased, and the table in which a device finds its kernel.
#pragma once

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tool/cases.hpp"

namespace strew::bench {

// Pointers to a case's `operands`, in memory that the policy can reach.
struct call_arguments {
  problem_size size;
  std::int64_t width;
  std::int64_t heads;
  bool is_any_order;
  const std::int64_t* targets;  // sorted if the operation takes them so
  const std::int64_t* offsets;
  const std::int64_t* sources;
  const void* values;
  const void* weights;
  const void* other;
  const void* saved;
  const std::int64_t* saved_positions;
  const void* stats;
  void* out;
  std::int64_t* positions;
  void* states;
  std::any* handles;  // where a kernel keeps what it makes in its first call, which is not timed
};

// What a kernel is compiled for, as a number. Neighbours share the most code: they differ only in their operation.
class kernel_key {
 public:
  static constexpr std::size_t operations = operation_names.size();
  static constexpr std::size_t reducers = reduction_names.size() + 1;  // the last is none
  static constexpr std::size_t types = element_names.size();
  static constexpr std::size_t count = operations * reducers * types;

  static constexpr std::size_t number(std::size_t op, std::size_t reducer, std::size_t type) {
    // any_order() is an option at run time.
    constexpr auto any_order = static_cast<std::size_t>(operation::any_order);
    return (type * reducers + reducer) * operations +
           (op == any_order ? static_cast<std::size_t>(operation::scatter) : op);
  }

  static std::size_t number(const timed_case& which) {
    return number(static_cast<std::size_t>(which.op),
                  which.reducer ? static_cast<std::size_t>(*which.reducer) : reducers - 1,
                  static_cast<std::size_t>(which.type));
  }

  static constexpr operation op(std::size_t key) { return static_cast<operation>(key % operations); }
  static constexpr element type(std::size_t key) { return static_cast<element>(key / operations / reducers); }
  static constexpr std::optional<reduction> reducer(std::size_t key) {
    const std::size_t k = key / operations % reducers;
    return k + 1 < reducers ? std::optional(static_cast<reduction>(k)) : std::nullopt;
  }
};

// A Context has a `policy`, and an optional `plan` and `graph` of that policy's back end.
template <class Context>
using kernel = void (*)(const Context&, const call_arguments&);

// A device's kernels by kernel_key, with null for those that this build lacks. The files that kernels.cmake generates
// fill it before main() starts.
template <class Context>
inline std::array<kernel<Context>, kernel_key::count> kernel_table{};

}  // namespace strew::bench
