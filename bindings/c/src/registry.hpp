// The kernels of this build. A kernel is one instance of a template run_VERB in verbs/, and its name is the verb and
// then the template's arguments, as in gather-float32-int64. Each adds itself when the library loads, so that kernels
// can be compiled apart, and a build can leave out those that it does not need.
#pragma once

#include <array>
#include <stdexcept>
#include <vector>

namespace strew::c {

// The template arguments of a kernel. A verb's signature_of() gives those that a call needs. A kernel's name may leave
// out the last ones where they are 0, as strew_par is. The policy comes last, so that adding -cuda names a CUDA kernel.
using signature = std::array<int, 8>;

template <class Call>
struct kernel {
  signature serves;
  void (*run)(const Call&);
};

template <class Call>
std::vector<kernel<Call>>& kernels() {
  static std::vector<kernel<Call>> all;
  return all;
}

struct registration {
  template <class Call>
  registration(const signature& serves, void (*run)(const Call&)) {
    kernels<Call>().push_back({serves, run});
  }
};

template <class Call>
void run_kernel(const signature& wanted, const Call& call) {
  for (const kernel<Call>& entry : kernels<Call>()) {
    if (entry.serves == wanted) return entry.run(call);
  }
  throw std::invalid_argument("this build has no kernel for these items, types and reducer; see STREW_C_KERNELS");
}

}  // namespace strew::c
