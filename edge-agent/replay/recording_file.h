#pragma once

#include <cstdint>
#include <deque>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "core/problems.h"
#include "edge-agent/replay/input_file.h"

namespace edge {

/// One recording, read in the order of its times. Lines of equal time keep the file's order.
class RecordingFile final : public InputFile {
 public:
  struct Context {
    const Catalog& catalog;
    ReaderNames& readers;
    /// Room for one line. Files may share it.
    std::span<char> buffer;
    /// How many lines are read ahead, to put a line that is out of order in its place.
    std::size_t look_ahead = 0;
    /// Takes `file:line: cause` for each line that is skipped.
    ProblemSink on_bad_line;
  };

  /// Throws Error when the file cannot be read.
  RecordingFile(std::string name, std::ifstream file, Context context);

  Time nextTime() const override;
  Entry next() override;
  std::uint64_t bytesDone() const override;

 private:
  void fill();
  void take(std::string_view text);
  bool stragglerIsNext() const;

  Context context_;
  std::ifstream file_;
  std::uint64_t line_number_ = 0;
  std::uint64_t bytes_read_ = 0;
  /// Most lines are in order, and need no heap.
  std::deque<Entry> in_order_;
  std::vector<Entry> stragglers_;
};

}  // namespace edge
