#pragma once

#include <filesystem>
#include <string>

namespace edge::store {

/// Where a store is.
struct Address {
  std::filesystem::path data_dir;
  /// The name of a registered SQLite VFS, or "" for the real disk.
  std::string vfs;

  std::filesystem::path file() const { return data_dir / "store.db"; }
  /// SQLite's write-ahead log, and its index of that.
  std::filesystem::path log() const { return data_dir / "store.db-wal"; }
  std::filesystem::path index() const { return data_dir / "store.db-shm"; }
};

}  // namespace edge::store
