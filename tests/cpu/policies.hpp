// STREW_TEST_POLICIES for the CPU: see support/backend.hpp.
#pragma once

#include <memory>
#include <utility>

#include "cpu/backend.hpp"
#include "strew/strew.hpp"

namespace strew_test {

// Stands for whichever of the library's policies a cpu_backend names, so that a test compiles each call once.
// spellings_test.cpp passes those policies to the verbs themselves.
class any_policy {
 public:
  explicit any_policy(const cpu_backend& where) : inside_{where} {}

  // One call's policy, whatever its type, and the scope that it has opened.
  class scope {
   public:
    template <class Policy>
    explicit scope(const Policy& policy) {
      struct opened {
        explicit opened(const Policy& given) : copy(given), inside(strew::detail::access::inside(copy).open()) {}

        Policy copy;
        decltype(strew::detail::access::inside(std::declval<const Policy&>()).open()) inside;
      };
      const auto held = std::make_shared<opened>(policy);
      context_ = {held, &held->inside.context()};
    }

    const strew::detail::cpu::host_context& context() const { return *context_; }

   private:
    std::shared_ptr<const strew::detail::cpu::host_context> context_;
  };

  struct resources {
    const cpu_backend& where;

    scope open() const {
      if (where.name() == "seq") return scope(strew::seq);
      const auto par = where.thread_count() == 0 ? strew::par : strew::par.threads(where.thread_count());
      if (!where.executor() && where.name() != "metered") return scope(par);
      const auto metered = par.with(metered_allocator<char>(where.meter()));
      scope opened = where.executor() ? scope(metered.on(where.executor())) : scope(metered);
      opened.context().memory.close_buffer();  // So that every request, however small, is counted and may fail
      return opened;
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
