// A reducer chosen at run time.
#pragma once

#include <string>
#include <string_view>

#include "../core/error.hpp"
#include "arithmetic.hpp"
#include "extremum.hpp"
#include "mean.hpp"

namespace strew {

/// Returns f(reducer) for the reducer of that name: sum (or add), mean (avg, average), min (amin), max (amax) or prod
/// (mul, product). Throws strew::error for any other.
template <class F>
decltype(auto) visit_reducer(std::string_view name, F&& f) {
  if (name == "sum" || name == "add") return f(sum<>{});
  if (name == "mean" || name == "avg" || name == "average") return f(mean<>{});
  if (name == "min" || name == "amin") return f(min<>{});
  if (name == "max" || name == "amax") return f(max<>{});
  if (name == "prod" || name == "mul" || name == "product") return f(prod<>{});
  detail::fail<error>({"there is no reducer named \"", std::string(name), "\": choose sum, mean, min, max or prod"});
}

}  // namespace strew
