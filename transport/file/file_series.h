#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"
#include "transport/file/line_file.h"

namespace edge::transport {

/// One uplink's files in a folder, which it may share. A finished file is
/// `PREFIX.NUMBER.TIME.jsonl` and never changes; the one being written has a dot before that name
/// and `.part` after it. Others may take finished files away at any time. Throws when the disk
/// fails.
class FileSeries {
 public:
  struct Finished {
    std::filesystem::path path;
    std::int64_t bytes = 0;
  };

  /// Makes the folder, and finishes what a crash left unfinished.
  FileSeries(std::filesystem::path folder, const std::string& prefix);

  bool isOpen() const { return open_.has_value(); }
  std::int64_t openBytes() const { return open_ ? open_->size() : 0; }

  /// Begins a file. Its number is `least_number`, or more if that is needed to sort it last.
  void open(std::int64_t least_number, Time now);
  /// Returns once the disk has them.
  void append(std::string_view lines) { open_.value().append(lines); }
  /// Does nothing if no file is open.
  void finish();

  /// Oldest first.
  std::vector<Finished> finished() const;

 private:
  /// The NUMBER of a finished file's name; nothing for a name that is not one of ours.
  std::optional<std::int64_t> numberIn(std::string_view name) const;

  std::filesystem::path folder_;
  std::string prefix_;
  std::int64_t last_number_ = 0;
  std::optional<LineFile> open_;
  /// What the open file will be called.
  std::string name_;
};

}  // namespace edge::transport
