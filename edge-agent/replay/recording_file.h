#pragma once

#include <cstdint>
#include <deque>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/recording/parse.h"

namespace edge {

/// One recording, read in the order of its times. Lines of equal time keep the file's order.
class RecordingFile {
 public:
  struct Entry {
    Time time;
    std::uint64_t line_number = 0;
    recording::Line line;
  };

  struct Context {
    const Catalog& catalog;
    ReaderNames& readers;
    /// Room for one line. Files may share it.
    std::span<char> buffer;
    /// How many lines are read ahead, to put a line that is out of order in its place.
    std::size_t look_ahead = 0;
    /// Takes `file:line: cause` for each line that is skipped.
    std::function<void(const std::string&)> on_bad_line;
  };

  /// "-" is standard input. Throws Error when the file cannot be read.
  RecordingFile(const std::string& path, Context context);

  const std::string& name() const { return name_; }

  /// The time of the entry that next() gives, or kNever at the end.
  Time nextTime() const;
  Entry next();

 private:
  void fill();
  void take(std::string_view text);
  bool stragglerIsNext() const;

  std::string name_;
  Context context_;
  std::ifstream file_;
  std::uint64_t line_number_ = 0;
  /// Most lines are in order, and need no heap.
  std::deque<Entry> in_order_;
  std::vector<Entry> stragglers_;
};

}  // namespace edge
