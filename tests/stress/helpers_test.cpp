// How many threads `par` starts and wakes, where they run, and when they end, as Linux reports it. A library that is
// loaded in a child starts afresh, as a program does.

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "stress/support/process.hpp"
#include "strew/cpu/runtime/cpu_quota.hpp"

namespace strew_test {
namespace {

cpu_set_t mask_of(pid_t thread) {
  cpu_set_t mask{};
  EXPECT_EQ(sched_getaffinity(thread, sizeof mask, &mask), 0);
  return mask;
}

int cpus_of(pid_t thread) {
  const cpu_set_t mask = mask_of(thread);
  return CPU_COUNT(&mask);
}

void set_mask(const cpu_set_t& mask) { ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0); }

void pin_this_thread() {
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  set_mask(one);
}

struct activity {
  bool sleeps = false;
  long switches = 0;

  bool operator==(const activity& other) const { return sleeps == other.sleeps && switches == other.switches; }
};

// Of all threads but the main one and this one.
std::map<pid_t, activity> helpers() {
  std::map<pid_t, activity> found;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t id = std::stoi(task.path().filename());
    if (id == getpid() || id == gettid()) continue;
    std::ifstream status(task.path() / "status");
    for (std::string key, value; status >> key && std::getline(status >> std::ws, value);) {
      if (key == "State:") found[id].sleeps = value.front() == 'S';
      if (key == "voluntary_ctxt_switches:") found[id].switches = std::stol(value);
    }
  }
  return found;
}

std::map<pid_t, activity> helpers_once_asleep() {
  for (;;) {
    auto found = helpers();
    const bool all_sleep = std::all_of(found.begin(), found.end(), [](const auto& each) { return each.second.sleeps; });
    if (all_sleep && found == helpers()) return found;
    std::this_thread::yield();
  }
}

class affinity : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (usable < 2) GTEST_SKIP() << "this needs two CPUs";
    for (const char* name : {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES"}) unsetenv(name);
  }

  void expect_helpers_on_all_cpus() const {
    const auto found = helpers();
    EXPECT_EQ(static_cast<int>(found.size()), usable - 1);
    for (const auto& each : found) EXPECT_EQ(cpus_of(each.first), cpus);
  }

  static constexpr int most_for_the_call = 16;
  const int cpus = cpus_of(0);
  const int usable = std::min({cpus, strew::detail::cpu::cpu_quota::read(), most_for_the_call});
};

INSTANTIATE_TEST_SUITE_P(pool, affinity, testing::Values("hidden"));
#ifdef STREW_OPENMP_PLUGIN
INSTANTIATE_TEST_SUITE_P(openmp, affinity, testing::Values("openmp"));
#endif

TEST_P(affinity, of_the_process_limits_the_threads_and_holds_for_them) {
  in_a_child([] {
    pin_this_thread();
    const plugin library(GetParam());
    EXPECT_TRUE(library.call(0));
    EXPECT_EQ(thread_count(), 1);
    EXPECT_EQ(library.find<int()>("tasks_for_an_executor")(), 1);
    EXPECT_TRUE(library.call(3));
    EXPECT_EQ(thread_count(), 3);
    for (const auto& each : helpers()) EXPECT_EQ(cpus_of(each.first), 1);
  });
}

TEST_P(affinity, of_the_first_caller_binds_neither_the_helpers_nor_their_number) {
  in_a_child([&] {
    const plugin library(GetParam());
    std::thread([&] {
      pin_this_thread();
      EXPECT_TRUE(library.call(0));
      expect_helpers_on_all_cpus();
      EXPECT_EQ(cpus_of(0), 1);
    }).join();
  });
}

TEST_P(affinity, of_the_main_thread_does_not_limit_an_executor) {
  in_a_child([&] {
    const plugin library(GetParam());
    pin_this_thread();
    EXPECT_EQ(library.find<int()>("tasks_for_an_executor")(), usable);
  });
}

TEST_F(affinity, that_changes_is_followed_by_the_pool) {
  in_a_child([&] {
    const plugin library("hidden");
    const cpu_set_t all = mask_of(0);
    pin_this_thread();
    EXPECT_TRUE(library.call(0));
    EXPECT_EQ(thread_count(), 1);
    EXPECT_TRUE(library.call(2));
    set_mask(all);
    EXPECT_TRUE(library.call(0));
    expect_helpers_on_all_cpus();
  });
}

TEST(helpers, wake_only_as_a_call_needs_them) {
  in_a_child([] {
    const plugin library("hidden");
    EXPECT_TRUE(library.call(12));
    EXPECT_EQ(thread_count(), 12);
    auto before = helpers_once_asleep();
    for (int round = 0; round < 10; ++round) EXPECT_TRUE(library.call(3));
    int woken = 0;
    for (const auto& [id, after] : helpers_once_asleep()) woken += after.switches != before[id].switches ? 1 : 0;
    EXPECT_EQ(woken, 2);
  });
}

TEST(helpers, that_cannot_start_leave_the_work_to_the_others) {
  const auto set_stack_size = [](std::size_t bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    ASSERT_EQ(pthread_setattr_default_np(&attributes), 0);
  };
  for (const char* flavour : {"hidden", "no_exceptions"}) {
    in_a_child([&] {
      const plugin library(flavour);
      for (const int threads : {1, 2}) {
        set_stack_size(std::size_t{1} << 60);
        EXPECT_TRUE(library.call(4));
        EXPECT_EQ(thread_count(), threads);
        set_stack_size(1 << 20);
        EXPECT_TRUE(library.call(threads + 1));
        EXPECT_EQ(thread_count(), threads + 1);
      }
    });
  }
}

TEST(helpers, let_the_process_end_after_pthread_exit_in_main) {
  std::fflush(nullptr);
  pid_t child = -1;
  std::thread([&] {  // GoogleTest would catch the unwinding. In the child, this is the main thread.
    if ((child = fork()) != 0) return;
    alarm(30);
    if (!plugin("hidden").call(4) || thread_count() != 4) std::abort();
    pthread_exit(nullptr);
  })
      .join();
  ASSERT_GT(child, 0);
  expect_success(child);
}

}  // namespace
}  // namespace strew_test
