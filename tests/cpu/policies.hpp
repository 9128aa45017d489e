// STREW_TEST_POLICIES for the CPU: see support/backend.hpp.
#pragma once

#include "cpu/backend.hpp"
#include "strew/strew.hpp"

namespace strew_test {

template <class Call>
void with_policy(const backend& where, Call call) {
  const auto& cpu = static_cast<const cpu_backend&>(where);
  if (cpu.name() == "seq") return call(strew::seq);
  const auto par = cpu.thread_count() == 0 ? strew::par : strew::par.threads(cpu.thread_count());
  if (!cpu.executor()) return call(par);
  call(par.on(cpu.executor()).with(metered_allocator<char>(cpu.meter())));
}

}  // namespace strew_test
