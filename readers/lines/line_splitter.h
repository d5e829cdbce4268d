#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "readers/link/conversation.h"

namespace edge::readers::lines {

/// Splits a stream at CR, LF, NUL, STX and ETX. Blank lines are not told of.
class LineSplitter {
 public:
  /// A full DataMatrix symbol holds 3,116 digits.
  static constexpr std::size_t kLongestLine = 4096;

  /// `on_oversized` is called as soon as a line passes the limit; the rest of it is skipped.
  LineSplitter(std::function<void(std::string_view)> on_line, std::function<void()> on_oversized)
      : on_line_(std::move(on_line)), on_oversized_(std::move(on_oversized)) {}

  void add(link::ByteView bytes);

  /// As if a line break had come.
  void endLine();

  /// True when some of a line has come, but not its end.
  bool isInLine() const { return skipping_ || !line_.empty(); }
  std::string_view openLine() const { return line_; }

 private:
  std::function<void(std::string_view)> on_line_;
  std::function<void()> on_oversized_;
  std::string line_;
  bool skipping_ = false;
};

}  // namespace edge::readers::lines
