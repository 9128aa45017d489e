// The kernels of this build. Each is a translation unit of its own that adds itself when the library loads, so that
// they compile in parallel and a build can leave out those that it does not need.
#pragma once

#include "capi/strew_c.h"

namespace strew::capi {

struct kernel {
  strew_type value_type;
  strew_type id_type;
  strew_reducer reducer;
  void (*run)(const strew_reduction&);
};

struct registration {
  explicit registration(const kernel& entry);
};

}  // namespace strew::capi
