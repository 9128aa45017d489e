// STREW_TEST_POLICIES for the CPU: see support/backend.hpp.
#pragma once

#include "cpu/backend.hpp"
#include "strew/strew.hpp"

namespace strew_test {

// Stands for whichever of the library's policies a cpu_backend names, so that a test compiles each call once.
// spellings_test.cpp passes those policies to the verbs themselves.
class any_policy {
 public:
  explicit any_policy(const cpu_backend& where) : inside_{where} {}

 private:
  friend strew::detail::access;

  struct resources {
    const cpu_backend& where;

    void use(strew::detail::cpu::function_ref<void(const strew::detail::cpu::context&)> work) const {
      const auto run = [&](const auto& policy) { strew::detail::access::inside(policy).use(work); };
      if (where.name() == "seq") return run(strew::seq);
      const auto par = where.thread_count() == 0 ? strew::par : strew::par.threads(where.thread_count());
      if (!where.executor()) return run(par);
      run(par.on(where.executor()).with(metered_allocator<char>(where.meter())));
    }
  } inside_;
};

template <class Call>
void with_policy(const backend& where, Call call) {
  call(any_policy(static_cast<const cpu_backend&>(where)));
}

}  // namespace strew_test

template <>
struct strew::detail::backend<strew_test::any_policy> : strew::detail::cpu::host_backend {};
