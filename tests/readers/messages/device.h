#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/messages/session.h"

namespace edge::readers::messages {

/// A session of one family, whose link comes up at second 0, and all that it has reported.
class Device {
 public:
  /// `settings` are the lines of its table, `[dock]`.
  explicit Device(std::string_view family, const std::string& settings = "",
                  Patience patience = {});

  /// Gives what it reported, a line each and without times, or "refused: why".
  std::string send(std::string_view text, double second = 1, std::string_view topic = "",
                   bool retained = false);
  std::string wait(double second);

  std::uint64_t dropped(std::string_view reason);
  Session& session() { return session_; }

  /// In seconds, like all times here.
  double progress() const { return toSeconds(progress_ - start_); }
  /// Of the reads and other events of the last send() or wait().
  const std::vector<double>& times() const { return times_; }

 private:
  Counters counters_;
  Reporter reporter_;
  Session session_;
  Time start_;
  Time progress_ = kLongAgo;
  std::vector<double> times_;
};

/// The RFC 3339 stamp of a clock that was never set, so many seconds after the reader's start.
std::string unsetClock(double second);

/// One Impinj read of the tag AAAA.
std::string impinjRead(double stamp);

}  // namespace edge::readers::messages
