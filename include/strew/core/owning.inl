// Joins the owners of temporaries.
#pragma once

#include <utility>

#include "owning.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void add_owner(shared_owner& all, const shared_owner& more) {
  if (more == nullptr) return;
  all = all == nullptr ? more : std::make_shared<std::pair<shared_owner, shared_owner>>(all, more);
}

}  // namespace strew::detail
