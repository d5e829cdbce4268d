#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "readers/link/conversation.h"
#include "readers/reporter.h"
#include "tests/support/support.h"

namespace edge::readers::link {

/// Drives a Conversation in virtual time, and keeps all that it reports.
class Bench {
 public:
  Bench();

  void hear(ByteView bytes);
  void hearText(std::string_view text);
  /// Spaces in `hex` are skipped.
  void hearHex(std::string hex);
  /// Lets time pass, meeting each deadline on the way.
  void wait(Duration duration);
  void hangUp();

  /// What was sent since the last call.
  std::string sentHex();
  std::string sentText();
  std::vector<std::string> epcs() const;
  /// Such as "dock:2 down: not connected"; the latest.
  std::string health() const;
  std::uint64_t dropped(const std::string& reason);

  Counters counters;
  Reporter reporter{"dock", ReaderId{3}, counters};
  Time now = test::at(0);
  std::unique_ptr<Conversation> conversation;

  std::vector<Read> reads;
  std::vector<Observation> others;
  Time progress = kLongAgo;

 private:
  void collect();

  Bytes sent_;
};

Bytes bytesOfHex(std::string hex);

}  // namespace edge::readers::link
