#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

#include "core/recording/parse.h"

namespace edge {

/// One file of a replay, which gives its events in the order of their times.
class InputFile {
 public:
  struct Entry {
    Time time;
    std::uint64_t line_number = 0;
    recording::Line line;
  };

  explicit InputFile(std::string name) : name_(std::move(name)) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  virtual ~InputFile() = default;

  const std::string& name() const { return name_; }

  /// The time of the entry that next() gives, or kNever at the end.
  virtual Time nextTime() const = 0;
  virtual Entry next() = 0;
  /// About how much of the file next() has given.
  virtual std::uint64_t bytesDone() const = 0;

 private:
  std::string name_;
};

/// "-" is standard input. Throws Error.
std::ifstream openInput(const std::string& path);

/// True for CSV and false for a recording, by the name's ending or else by how the file begins.
/// It leaves `file` at its start.
bool isExport(const std::string& path, std::ifstream& file);

}  // namespace edge
