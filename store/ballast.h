#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "store/address.h"

namespace edge::store {

/// A file that only takes up room. On a full disk SQLite cannot even delete a row, so this is given
/// up to let the outbox drain.
class Ballast {
 public:
  Ballast(const Address& address, std::int64_t bytes);

  /// Makes the file, unless that would leave the disk with less than `spare` bytes.
  bool take(std::int64_t spare);
  void release();
  bool exists() const;
  std::int64_t bytes() const { return bytes_; }

 private:
  bool reserve(std::int64_t bytes);

  std::filesystem::path file_;
  std::string vfs_;
  std::int64_t bytes_;
};

}  // namespace edge::store
