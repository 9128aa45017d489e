// A callable by reference, so that code which takes one is compiled once.
#pragma once

#include "../../core/traits.hpp"
#include "target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

template <class Signature>
class function_ref;

template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  template <class F>
  function_ref(const F& f)  // NOLINT(google-explicit-constructor)
      : object_(&f),
        call_([](const void* object, Args... args) { return (*static_cast<const F*>(object))(args...); }) {}

  Result operator()(Args... args) const { return call_(object_, args...); }

 private:
  const void* object_;
  Result (*call_)(const void*, Args...);
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
