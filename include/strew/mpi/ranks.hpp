// The ranks of a communicator, which either all succeed or all throw.
#pragma once

#include <mpi.h>

#include <cstdio>
#include <cstring>
#include <exception>
#include <new>
#include <optional>

#include "../core/error.hpp"

namespace strew::detail::mpi {

/// Throws for an error code of MPI. Only a communicator whose errors are not fatal returns one.
inline void check(int code, const char* function) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  fail<error>({function, " failed: ", text});
}

/// Whether the call comes between MPI_Init and MPI_Finalize. A session of MPI 4 needs neither.
inline bool has_world() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// MPI tells only the level of MPI_Init: nothing leads from a communicator to its session.
inline std::optional<int> thread_level() {
  if (!has_world()) return std::nullopt;
  int level = MPI_THREAD_SINGLE;
  check(MPI_Query_thread(&level), "MPI_Query_thread");
  return level;
}

/// An exception, as it travels between ranks. It takes no memory from the heap, which may have run out.
struct failure {
  enum class kind { other, shape, index, memory, device };

  kind type = kind::other;
  int64_t number = 0;  // The position of an index_error, or the code of a cuda_error
  char message[1024] = {};

  void describe(kind found, int rank, const char* what) {
    constexpr char prefix[] = "strew: ";
    if (std::strncmp(what, prefix, sizeof(prefix) - 1) == 0) what += sizeof(prefix) - 1;
    type = found;
    std::snprintf(message, sizeof(message), "%srank %d: %s", prefix, rank, what);
  }
};

class out_of_memory : public std::bad_alloc {
 public:
  explicit out_of_memory(const failure& cause) : cause_(cause) {}
  const char* what() const noexcept override { return cause_.message; }

 private:
  failure cause_;
};

/// All ranks must call the same collective members in the same order. So whatever may throw on only some of them goes
/// through attempt() or together().
class ranks {
 public:
  explicit ranks(MPI_Comm comm) : comm_(comm) {
    if (comm == MPI_COMM_NULL) fail<error>({"the communicator is MPI_COMM_NULL"});
    const bool may_have_session = MPI_VERSION >= 4 && comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF;
    if (!may_have_session && !has_world()) {
      fail<error>({"the communicator works only between MPI_Init and MPI_Finalize"});
    }
    int is_inter = 0;
    check(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
    if (is_inter != 0) fail<error>({"the communicator must not be an intercommunicator"});
    check(MPI_Comm_rank(comm, &own_), "MPI_Comm_rank");
    check(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
  }

  MPI_Comm comm() const { return comm_; }
  int own() const { return own_; }
  int size() const { return size_; }

  /// Has agree() throw the device's `Error` as such, with its code, rather than as a plain strew::error.
  template <class Error>
  void pass_on() {
    device_code_of_ = code_of<Error>;
    raise_device_error_ = [](const failure& cause) {
      detail::raise(Error(cause.message, static_cast<decltype(std::declval<Error>().code())>(cause.number)));
    };
  }

  /// Runs a step that does not communicate, and keeps what it throws for agree(). After that, it runs no other.
  template <class Step>
  void attempt(const Step& step) {
    if (thrown_) return;
#if STREW_DETAIL_EXCEPTIONS
    try {
      step();
    } catch (...) {
      thrown_ = std::current_exception();
    }
#else
    step();
#endif
  }

  /// Collective. If any rank has failed, all throw the error of the lowest.
  void agree() const {
    const int mine = thrown_ ? own_ : size_;
    int lowest = 0;
    check(MPI_Allreduce(&mine, &lowest, 1, MPI_INT, MPI_MIN, comm_), "MPI_Allreduce");
    // The first test is implied by the second, but shows static analysis that a rank that has failed never goes on.
    if (thrown_ || lowest < size_) throw_as(value_of(lowest, lowest == own_ ? own_failure() : failure{}));
  }

  /// Collective.
  template <class Step>
  void together(const Step& step) {
    attempt(step);
    agree();
  }

  /// Collective. What one rank has passed.
  template <class T>
  T value_of(int rank, T value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    check(MPI_Bcast(&value, sizeof(T), MPI_BYTE, rank, comm_), "MPI_Bcast");
    return value;
  }

  /// Collective. The bits that any rank has set.
  template <class Bits>
  Bits union_of(const Bits& bits) const {
    static_assert(std::has_unique_object_representations_v<Bits>);
    Bits all{};
    check(MPI_Allreduce(&bits, &all, sizeof(Bits), MPI_BYTE, MPI_BOR, comm_), "MPI_Allreduce");
    return all;
  }

  /// Collective. Lays the ranks' counts end to end: rank r gets from bounds[r] up to bounds[r + 1], or size_limit.
  void gather_bounds(int64_t count, int64_t* bounds) const {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot see that together() throws if it skips its step.
    bounds[0] = 0;
    check(MPI_Allgather(&count, 1, MPI_INT64_T, bounds + 1, 1, MPI_INT64_T, comm_), "MPI_Allgather");
    for (int r = 0; r < size_; ++r) bounds[r + 1] = capped_sum(bounds[r], bounds[r + 1]);
  }

 private:
  template <class Error>
  static std::optional<int64_t> code_of([[maybe_unused]] const std::exception_ptr& thrown) {
#if STREW_DETAIL_EXCEPTIONS
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& cause) {
      return cause.code();
    } catch (...) {
    }
#endif
    return std::nullopt;
  }

  failure own_failure() const {
    failure found;
#if STREW_DETAIL_EXCEPTIONS
    try {
      std::rethrow_exception(thrown_);
    } catch (const index_error& cause) {
      found.describe(failure::kind::index, own_, cause.what());
      found.number = cause.position();
    } catch (const shape_error& cause) {
      found.describe(failure::kind::shape, own_, cause.what());
    } catch (const std::bad_alloc&) {
      found.describe(failure::kind::memory, own_, "out of memory");
    } catch (const std::exception& cause) {
      const std::optional<int64_t> code = device_code_of_ != nullptr ? device_code_of_(thrown_) : std::nullopt;
      found.describe(code ? failure::kind::device : failure::kind::other, own_, cause.what());
      found.number = code.value_or(0);
    } catch (...) {
      found.describe(failure::kind::other, own_, "an exception that is no std::exception");
    }
#endif
    return found;
  }

  [[noreturn]] void throw_as(const failure& cause) const {
    if (cause.type == failure::kind::index) detail::raise(index_error(cause.message, cause.number));
    if (cause.type == failure::kind::shape) detail::raise(shape_error(cause.message));
    if (cause.type == failure::kind::memory) detail::raise(out_of_memory(cause));
    if (cause.type == failure::kind::device && raise_device_error_ != nullptr) raise_device_error_(cause);
    detail::raise(error(cause.message));
  }

  MPI_Comm comm_;
  int own_ = 0;
  int size_ = 0;
  std::exception_ptr thrown_;
  // Set by pass_on(), since this header cannot name cuda_error.
  std::optional<int64_t> (*device_code_of_)(const std::exception_ptr&) = nullptr;
  void (*raise_device_error_)(const failure&) = nullptr;
};

}  // namespace strew::detail::mpi
