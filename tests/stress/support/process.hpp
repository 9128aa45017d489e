// Scenarios in a process of their own, and the shared libraries that they load.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>

namespace strew_test {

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

  // 0 threads stand for the default.
  bool call(int threads) const { return find<bool(int)>("call_on_threads")(threads); }

  // Returns whether the library is gone.
  bool unload() { return dlclose(handle_) == 0 && dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr; }

 private:
  std::string path_;
  void* handle_;
};

inline long thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

inline void expect_success(pid_t child) {
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "it hung" : "it failed");
}

// The child ends through exit(), so that the pool's destructor runs, or else through an alarm.
inline void in_a_child(const std::function<void()>& scenario, unsigned seconds = 30) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(seconds);
    EXPECT_NO_THROW(scenario());
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  expect_success(child);
}

// A thread that has been joined may still be listed for a moment.
inline void expect_threads_to_end(long remaining) {
  while (thread_count() > remaining) std::this_thread::yield();
}

}  // namespace strew_test
