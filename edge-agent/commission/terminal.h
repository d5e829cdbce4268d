#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace edge::commission {

/// Standard input and output, for a conversation that must not block or die while outputs are on.
class Terminal {
 public:
  /// From now on the process outlives a closed pipe.
  Terminal();

  /// Prints a line at once. One that cannot be printed is lost.
  static void say(std::string_view line);
  /// Also rings the bell, and forgets what was typed early, so that a bounce of Enter skips
  /// nothing.
  void prompt(std::string_view line);

  /// The next whole line, without spaces and in lower case, if there is one yet.
  std::optional<std::string> takeLine();
  /// True when no more lines will come.
  bool hasEnded() const { return is_closed_ && unread_.empty(); }

 private:
  void readWhatHasCome();

  std::string unread_;
  bool is_closed_ = false;
};

}  // namespace edge::commission
