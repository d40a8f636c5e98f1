// How failures reach the caller.

#ifndef BLOOMWIRE_STATUS_HPP
#define BLOOMWIRE_STATUS_HPP

#include <bloomwire.h>

#include <cerrno>
#include <cstdlib>

// Each mode has a namespace of its own, so that the linker cannot swap a throw for an abort in a
// program that has both. Define BLOOMWIRE_NO_EXCEPTIONS everywhere to pass filters between them.
#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && !defined(BLOOMWIRE_NO_EXCEPTIONS)
#include <stdexcept>
#include <string>
#include <system_error>
#define BLOOMWIRE_DETAIL_THROWS 1
#define BLOOMWIRE_DETAIL_MODE throwing
#else
#define BLOOMWIRE_DETAIL_THROWS 0
#define BLOOMWIRE_DETAIL_MODE aborting
#endif

// For the few steps of a single call, and so that a call which is given a status links no abort.
#if defined(__GNUC__)
#define BLOOMWIRE_DETAIL_INLINE [[gnu::always_inline]] inline
#define BLOOMWIRE_DETAIL_LAMBDA __attribute__((always_inline))
#define BLOOMWIRE_DETAIL_CALLED [[gnu::noinline]]
#else
#define BLOOMWIRE_DETAIL_INLINE inline
#define BLOOMWIRE_DETAIL_LAMBDA
#define BLOOMWIRE_DETAIL_CALLED
#endif

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// The outcome of the last call that was given this object.
class status {
 public:
  constexpr status() noexcept = default;
  constexpr explicit status(bloomwire_status code, int system_error = 0) noexcept
      : code_(code), system_error_(system_error) {}

  [[nodiscard]] constexpr bool ok() const noexcept { return code_ == BLOOMWIRE_OK; }
  /// `BLOOMWIRE_OK` or a `BLOOMWIRE_ERROR_` value.
  [[nodiscard]] constexpr bloomwire_status code() const noexcept { return code_; }
  /// The `errno` of a failed file operation, else 0. It is always 0 on Windows.
  [[nodiscard]] constexpr int system_error() const noexcept { return system_error_; }
  [[nodiscard]] const char* message() const noexcept { return bloomwire_strerror(code_); }
  /// Such as "KEY_LENGTH", or null if there was no error.
  [[nodiscard]] const char* name() const noexcept { return bloomwire_status_name(code_); }

 private:
  bloomwire_status code_ = BLOOMWIRE_OK;
  int system_error_ = 0;
};

#if BLOOMWIRE_DETAIL_THROWS
/// What a failed call throws when it was given no `status`.
class error : public std::runtime_error {
 public:
  explicit error(bloomwire::status cause) : std::runtime_error(describe(cause)), cause_(cause) {}

  [[nodiscard]] bloomwire::status status() const noexcept { return cause_; }

 private:
  static std::string describe(bloomwire::status cause) {
    std::string text = cause.message();
    const int number = cause.system_error();
    return number == 0 ? text : text + ": " + std::generic_category().message(number);
  }

  bloomwire::status cause_;
};
#endif

/// The library's version, such as "1.2.3".
[[nodiscard]] inline const char* version() noexcept { return bloomwire_version(); }

namespace detail {

[[noreturn]] inline void fail([[maybe_unused]] status cause) {
#if BLOOMWIRE_DETAIL_THROWS
  throw error(cause);
#else
  std::abort();
#endif
}

/// Reports a C call's outcome in the way that the caller chose, and returns it.
BLOOMWIRE_DETAIL_INLINE bloomwire_status report(bloomwire_status code, status* out,
                                                int system_error = 0) {
  if (out != nullptr) {
    *out = code < 0 ? status(code, system_error) : status();
  } else if (code < 0) {
    fail(status(code, system_error));
  }
  return code;
}

inline void report_file(bloomwire_status code, status* out) {
#ifdef _WIN32  // where the cause is in GetLastError(), and errno is stale
  report(code, out);
#else
  report(code, out, code == BLOOMWIRE_ERROR_IO ? errno : 0);
#endif
}

/// A query's answer, in which an error counts as "maybe".
inline bool maybe(bloomwire_status answer, status* out) noexcept {
  if (out != nullptr) *out = answer < 0 ? status(answer) : status();
  return answer != BLOOMWIRE_ABSENT;
}

/// Calls a C function whose last parameter is its output.
template <class T, class Function, class... Inputs>
T output(status* out, Function function, Inputs... inputs) {
  T value{};
  report(function(inputs..., &value), out);
  return value;
}

/// Owns a C handle. Moving from it leaves it zeroed, so that it answers with errors.
template <class Handle, void (*Free)(Handle*)>
class owner {
 public:
  owner() noexcept = default;
  owner(owner&& other) noexcept : handle_(other.handle_) { other.handle_ = Handle{}; }
  owner& operator=(owner&& other) noexcept {
    if (this != &other) {
      Free(&handle_);
      handle_ = other.handle_;
      other.handle_ = Handle{};
    }
    return *this;
  }
  ~owner() { Free(&handle_); }

  Handle* get() noexcept { return &handle_; }
  const Handle* get() const noexcept { return &handle_; }

 private:
  Handle handle_{};
};

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
