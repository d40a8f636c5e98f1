// Files that carry a serial and a signature.

#ifndef BLOOMWIRE_SIGNED_HPP
#define BLOOMWIRE_SIGNED_HPP

#include "filter.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A filter whose file passed a public key, and that file's serial.
struct signed_filter {
  bloomwire::filter filter;
  std::uint64_t serial = 0;
};

/// Reads a file that must have been signed with the key whose public half is this PEM text.
[[nodiscard]] inline signed_filter load_signed(path file, bytes public_key,
                                               const std::optional<secret>& key = {},
                                               status* out = nullptr) {
  signed_filter made;
  detail::report_file(
      bloomwire_load_signed(made.filter.c_handle(), file.c_str(), detail::data_of(key),
                            public_key.data(), public_key.size(), &made.serial),
      out);
  return made;
}

/// Makes the same check of a file in memory, and gives its serial.
inline std::uint64_t verify_signature(bytes file, bytes public_key, status* out = nullptr) {
  return detail::output<std::uint64_t>(out, bloomwire_verify_signature, file.data(), file.size(),
                                       public_key.data(), public_key.size());
}

/// A file's serial, or 0 if it has none. This checks no signature.
[[nodiscard]] inline std::uint64_t peek_serial(bytes file, status* out = nullptr) {
  return detail::output<std::uint64_t>(out, bloomwire_peek_serial, file.data(), file.size());
}

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
