#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/time.h"
#include "core/value.h"

/// What gateways and a site server say to each other: docs/site-tier.md. Times here are UTC.
namespace edge::tier {

/// Counts a gateway's forwarded events, from 1 and on through its restarts.
using Sequence = std::uint64_t;

/// Levels of topics, under a gateway's own.
inline constexpr std::string_view kStreamLevel = "stream";
inline constexpr std::string_view kHeartbeatLevel = "heartbeat";
inline constexpr std::string_view kRequestLevel = "resend";
inline constexpr std::string_view kAnswerLevel = "resent";

inline constexpr std::size_t kLargestPayload = std::size_t{4} << 20;
inline constexpr std::size_t kMostDevicesNamed = 100;

/// One forwarded event.
struct Line {
  std::string run;
  Sequence seq = 0;
  std::string stream;
  Time time;
  Time start;
  Time end;
  bool uncertain = false;
  /// The whole line, with the event's fields among its members.
  Value object;
};

/// No event after `seq` will have a time before `time`.
struct Heartbeat {
  std::string run;
  Sequence seq = 0;
  Time time;
  /// Some of its devices that are down; none only if all are up.
  std::vector<std::string> down{};
};

struct Request {
  /// 0 asks for whatever came since `since`. Otherwise that only says where to look.
  Sequence from = 0;
  Sequence to = 0;
  Time since;
};

/// All that the gateway still has from `from` up to `to`, which may be less far than was asked.
struct Answer {
  Sequence from = 0;
  Sequence to = 0;
  /// The run that sent the line before `from`, or "" if the gateway does not have that line.
  std::string run_before;
  std::vector<Line> lines;
};

using Notice = std::variant<std::vector<Line>, Heartbeat, Answer>;

/// What came on `level` under the topics of `agent`. These three throw Error.
Notice parseNotice(std::string_view agent, std::string_view level, std::string_view payload);
Request parseRequest(std::string_view payload);
std::string runOfLine(std::string_view line);

std::string formatHeartbeat(std::string_view agent, const Heartbeat& heartbeat);
std::string formatRequest(const Request& request);
/// Each of `lines` begins with a newline.
std::string formatAnswer(Sequence from, Sequence to, std::string_view lines,
                         std::string_view run_before = {});

}  // namespace edge::tier
