// `par` after a fork, in libraries that are unloaded, and inside OpenMP's regions. Each scenario has a process of its
// own.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>

// The program has a copy of plugin.cpp too, and exports its symbols, as an interpreter does.
extern "C" bool call_on_threads(int threads);

namespace {

class plugin {
 public:
  explicit plugin(const std::string& flavour)
      : path_(STREW_PLUGIN_DIR "/libplugin_" + flavour + ".so"), handle_(dlopen(path_.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  bool call(int threads) const { return find<bool(int)>("call_on_threads")(threads); }

  // Returns whether the library is gone.
  bool unload() { return dlclose(handle_) == 0 && dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr; }

 private:
  std::string path_;
  void* handle_;
};

long thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// The child ends through exit(), so that the pool's destructor runs, or else through an alarm.
void in_a_child(const std::function<void()>& scenario, unsigned seconds = 30) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(seconds);
    EXPECT_NO_THROW(scenario());
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "it hung" : "it failed");
}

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

// A thread that has been joined may still be listed for a moment.
void expect_threads_to_end(long remaining) {
  while (thread_count() > remaining) std::this_thread::yield();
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
