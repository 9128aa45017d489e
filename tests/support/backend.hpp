// What the behaviour suite needs to know about a policy and the memory that it works on.
//
// A test program supplies backends(), and names in STREW_TEST_POLICIES a header that includes its umbrella and defines
//
//   template <class Call> void with_policy(const backend&, Call call);
//
// which runs call(policy), returns when the work is done, and throws any error that the call reported, however late.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace strew_test {

class backend {
 public:
  virtual ~backend() = default;

  // Part of each test's name: letters, digits and underscores.
  virtual std::string name() const = 0;

  // Why tests must skip on this machine; empty if they can run.
  virtual std::string unavailable() const { return {}; }

  // Divides the largest sizes and the number of random trials, for a slow device.
  virtual std::int64_t slowdown() const { return 1; }

  // False for a policy that skips bad ids, carries on, and reports them afterwards.
  virtual bool stops_at_bad_ids() const { return true; }

  // Whether the order of the items' axes in memory decides the order of additions.
  virtual bool follows_strides() const { return false; }

  // Exactly `bytes`, which may be 0, aligned to at least 64.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
};

// The policies under test. All of them can reach the memory that any of them allocates.
const std::vector<const backend*>& backends();

}  // namespace strew_test
