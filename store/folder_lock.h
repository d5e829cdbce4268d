#pragma once

#include <filesystem>

#include "core/error.h"

namespace edge::store {

class FolderTaken : public Error {
 public:
  using Error::Error;
};

/// Keeps a second agent out of a data folder. The kernel lets go when the process ends, however it
/// ends, so there is never a stale lock to remove.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws Error if it cannot, or FolderTaken.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace edge::store
