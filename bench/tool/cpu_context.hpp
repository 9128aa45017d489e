#pragma once

#include <cstddef>
#include <optional>
#include <strew/strew.hpp>

#include "support/counting_allocator.hpp"

namespace strew::bench {

struct cpu_context {
  decltype(par.with(std::declval<counting_allocator<std::byte>>())) policy;
  std::optional<strew::plan> plan;
  std::optional<strew::graph<strew::plan>> graph;
};

}  // namespace strew::bench
