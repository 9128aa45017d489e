// strew::seq and strew::par. Both return when the work is done, and give the same bits.
#pragma once

#include <memory>

#include "../../core/error.hpp"
#include "../../core/view.hpp"
#include "executors.hpp"
#include "scratch.hpp"

namespace strew {
namespace detail::STREW_DETAIL_CPU {

template <class Allocator>
using allocate_t =
    decltype(std::declval<typename Allocator::value_type*>(), std::declval<Allocator&>().allocate(size_t{}));

template <class Executor, class Allocator>
class policy_scope;

template <class Executor, class Allocator>
struct resources {
  Executor executor;
  Allocator allocator;
  int threads;  // 0 for the executor's default

  template <class Other>
  auto with(const Other& other) const {
    static_assert(detected<allocate_t, Other>,
                  "strew: with() needs a standard Allocator, such as std::pmr::polymorphic_allocator<std::byte>.");
    using bytes = typename std::allocator_traits<Other>::template rebind_alloc<std::byte>;
    return resources<Executor, bytes>{executor, bytes(other), threads};
  }

  policy_scope<Executor, Allocator> open() const { return policy_scope<Executor, Allocator>(*this); }
};

/// Lends a policy's resources to one call.
template <class Executor, class Allocator>
class policy_scope final : private erased_policy {
  using traits = std::allocator_traits<Allocator>;

 public:
  explicit policy_scope(const resources<Executor, Allocator>& given)
      : given_(given),
        allocator_(given.allocator),
        memory_(*this),
        context_{{given.threads > 0 ? given.threads : Executor::most_threads(), *this}, memory_} {}

  policy_scope(const policy_scope&) = delete;
  policy_scope& operator=(const policy_scope&) = delete;

  const host_context& context() { return context_; }

 private:
  int usable_threads() override { return given_.threads > 0 ? given_.threads : Executor::usable_threads(cpus_); }
  bool leaves_the_choice() const override { return given_.threads == 0 && !is_users<Executor>; }
  void launch(int workers, function_ref<void(int)> work) override { given_.executor.launch(workers, work, cpus_); }
  std::byte* allocate(size_t bytes) override { return traits::allocate(allocator_, bytes); }
  void deallocate(std::byte* block, size_t bytes) override { traits::deallocate(allocator_, block, bytes); }

  const resources<Executor, Allocator>& given_;
  Allocator allocator_;
  hardware_threads cpus_;
  scratch_source memory_;
  host_context context_;
};

template <class Resources>
class sequenced_policy {
 public:
  constexpr explicit sequenced_policy(Resources inside) : inside_(std::move(inside)) {}

  /// Takes the scratch that does not fit on the stack from a standard Allocator, always on the calling thread.
  template <class Allocator>
  [[nodiscard]] auto with(const Allocator& allocator) const {
    return sequenced_policy<decltype(inside_.with(allocator))>(inside_.with(allocator));
  }

 private:
  friend access;
  Resources inside_;
};

template <class Executor, class Allocator>
class parallel_policy {
 public:
  constexpr explicit parallel_policy(resources<Executor, Allocator> inside) : inside_(std::move(inside)) {}

  /// Uses at most k threads; small calls use fewer. Throws strew::error unless k is positive.
  [[nodiscard]] parallel_policy threads(std::int64_t k) const {
    if (k < 1) fail<error>({"the number of threads is ", k, ", but must be at least 1"});
    constexpr int64_t more_than_any_machine = 1 << 16;
    return parallel_policy({inside_.executor, inside_.allocator, static_cast<int>(least(k, more_than_any_machine))});
  }

  /// Runs on the user's threads: executor(count, f) calls f(0) ... f(count - 1) in any order, and returns when all
  /// have. An lvalue is held by reference.
  template <class Other>
  [[nodiscard]] auto on(Other&& executor) const {
    static_assert(std::is_invocable_v<Other&, int64_t, executor_task&>,
                  "strew: an executor must be callable as executor(std::int64_t count, f).");
    using held = std::conditional_t<std::is_lvalue_reference_v<Other>, executor_ref<std::remove_reference_t<Other>>,
                                    plain_t<Other>>;
    return parallel_policy<user_executor<held>, Allocator>(
        {{std::forward<Other>(executor)}, inside_.allocator, inside_.threads});
  }

  /// Takes the scratch that does not fit on the stack from a standard Allocator, always on the calling thread.
  template <class Other>
  [[nodiscard]] auto with(const Other& allocator) const {
    return parallel_policy<Executor, decltype(inside_.with(allocator).allocator)>(inside_.with(allocator));
  }

 private:
  friend access;
  resources<Executor, Allocator> inside_;
};

/// Unlike std::allocator before C++20, it lets the policies be constants.
struct default_allocator {
  using value_type = std::byte;
  template <class T>
  struct rebind {
    using other = default_allocator;
  };

  static std::byte* allocate(size_t bytes) { return static_cast<std::byte*>(::operator new(bytes)); }
  static void deallocate(std::byte* block, size_t /*bytes*/) { ::operator delete(block); }
};

}  // namespace detail::STREW_DETAIL_CPU

inline namespace STREW_DETAIL_CPU {

/// Runs on the calling thread.
inline constexpr detail::cpu::sequenced_policy seq{
    detail::cpu::resources<detail::cpu::calling_thread, detail::cpu::default_allocator>{}};

/// Runs on as many threads as the process has CPUs for: OpenMP's where the file is built with it, else the library's
/// own.
inline constexpr detail::cpu::parallel_policy par{
    detail::cpu::resources<detail::cpu::default_executor, detail::cpu::default_allocator>{}};

}  // namespace STREW_DETAIL_CPU
}  // namespace strew
