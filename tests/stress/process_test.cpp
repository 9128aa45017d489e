// `par` after a fork, in libraries that are unloaded, and inside OpenMP's regions. Each scenario has a process of its
// own.

#include "stress/support/process.hpp"

#include <atomic>
#include <functional>
#include <string>
#include <thread>

// The program has a copy of plugin.cpp too, and exports its symbols, as an interpreter does.
extern "C" bool call_on_threads(int threads);

namespace strew_test {
namespace {

// These end before their parent's alarm.
void in_a_grandchild(const std::function<void()>& scenario) { in_a_child(scenario, 10); }

void expect_threads_of_its_own(const plugin& library) {
  EXPECT_TRUE(library.call(3));
  EXPECT_EQ(thread_count(), 3);
}

class after_a_fork : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(pool, after_a_fork, testing::Values("hidden"));

TEST_P(after_a_fork, par_starts_threads_anew) {
  in_a_child([] {
    const plugin library(GetParam());
    EXPECT_TRUE(library.call(4));
    in_a_grandchild([&] {
      expect_threads_of_its_own(library);
      in_a_child([&] { expect_threads_of_its_own(library); }, 5);
    });
    EXPECT_TRUE(library.call(4));
  });
}

TEST_P(after_a_fork, no_call_that_was_under_way_is_waited_for) {
  in_a_child([] {
    const plugin library(GetParam());
    std::atomic<bool> is_done{false};
    std::thread caller([&] {
      while (!is_done) EXPECT_TRUE(library.call(4));
    });
    for (int k = 0; k < 30 && !HasFailure(); ++k) in_a_grandchild([&] { expect_threads_of_its_own(library); });
    is_done = true;
    caller.join();
  });
}

TEST(unloading, ends_the_librarys_threads) {
  in_a_child([] {
    for (int round = 0; round < 3; ++round) {
      plugin library("hidden");
      expect_threads_of_its_own(library);
      ASSERT_TRUE(library.unload());
      expect_threads_to_end(1);
    }
    in_a_grandchild([] {});  // The library's handler for forks is gone with it.
  });
}

TEST(unloading, leaves_the_program_its_own_threads) {
  in_a_child([] {
    plugin library("visible");
    EXPECT_TRUE(library.call(2));
    ASSERT_TRUE(library.unload());
    EXPECT_TRUE(call_on_threads(4));
    EXPECT_GE(thread_count(), 4);
  });
}

#ifdef STREW_OPENMP_PLUGIN
INSTANTIATE_TEST_SUITE_P(openmp, after_a_fork, testing::Values("openmp"));

using region = int(int threads, int levels, bool (*f)(int));

TEST(openmp, regions_may_call_par_of_either_kind) {
  in_a_child([] {
    const plugin library("openmp");
    for (const int levels : {1, 2}) {
      EXPECT_EQ(library.find<region>("in_a_region")(3, levels, library.find<bool(int)>("call_on_threads")), 3);
      EXPECT_EQ(library.find<region>("in_a_region")(3, levels, call_on_threads), 3);
    }
  });
}

TEST(openmp, that_only_other_code_has_used_does_not_hang_a_child) {
  in_a_child([] {
    const plugin library("openmp");
    EXPECT_EQ(library.find<region>("in_a_region")(3, 1, [](int /*threads*/) { return true; }), 3);
    in_a_grandchild([&] { expect_threads_of_its_own(library); });
  });
}

// GCC's runtime does not survive being unloaded itself, whoever has used it.
TEST(unloading, leaves_openmp_fit_for_use) {
  in_a_child([] {
    for (int round = 0; round < 10; ++round) {
      plugin library("openmp");
      Dl_info runtime{};
      ASSERT_NE(dladdr(library.find<void>("omp_get_max_threads"), &runtime), 0);
      ASSERT_NE(dlopen(runtime.dli_fname, RTLD_NOW), nullptr);
      EXPECT_TRUE(library.call(2));
      ASSERT_TRUE(library.unload());
    }
  });
}
#endif

}  // namespace
}  // namespace strew_test
