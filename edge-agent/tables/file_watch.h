#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/time.h"

namespace edge::tables {

/// Tells when files have changed and their writers have finished. It never blocks.
class FileWatch {
 public:
  /// How long a changed file must stay as it is.
  static constexpr Duration kQuiet = 1s;
  /// The same, while a program that wrote to it still has it open.
  static constexpr Duration kQuietWhileOpen = 1min;

  /// The files count as unchanged as they are now.
  explicit FileWatch(const std::vector<std::filesystem::path>& files);
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  /// The positions of the files that have changed and come to rest, each once for each change.
  /// A file that is gone has changed too.
  std::vector<std::size_t> settled(Time now);

  /// True when the file is no longer as settled() last saw it, so what was read since is void.
  bool disturbed(std::size_t file) const;

 private:
  /// Device, inode, size and times; all zero for a file that is missing.
  using Stamp = std::array<std::int64_t, 7>;

  struct File {
    std::filesystem::path path;
    /// What inotify calls it: a watch on its folder, and its name there.
    int folder = -1;
    std::string name;
    bool being_written = false;
    Stamp stamp{};
    /// When `stamp` was first seen, or kNever once it has been told.
    Time changed = kNever;
  };

  static Stamp stampOf(const std::filesystem::path& path);
  void noteWriters();

  /// Changes are found by stamps, which work on any file system. This only shows whether a local
  /// writer has closed the file, and is -1 where the system cannot tell.
  int inotify_;
  std::vector<File> files_;
};

}  // namespace edge::tables
