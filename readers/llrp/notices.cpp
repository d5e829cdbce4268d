#include "readers/llrp/notices.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace edge::readers::llrp {
namespace {

/// Keeps the end of a long text, since readers give the path to the fault first and the fault last.
std::string quoteReader(const std::string& text) {
  constexpr std::size_t kLongestShown = 75;
  if (text.size() <= kLongestShown) return quote(text);
  std::size_t from = text.size() - kLongestShown;
  // Not from the middle of a UTF-8 character.
  while (from < text.size() && isContinuationByte(text[from])) ++from;
  return quote("..." + text.substr(from));
}

std::optional<Notice> decodeNotice(ParameterType type, Cursor body) {
  switch (type) {
    case ParameterType::kConnectionAttemptEvent:
      return static_cast<Attempt>(body.u16());
    case ParameterType::kConnectionCloseEvent:
      return CloseNotice{};
    case ParameterType::kGpiEvent:
      return InputNotice{body.u16(), body.flag()};
    case ParameterType::kAntennaEvent: {
      const bool connected = body.u8() != 0;
      return AntennaNotice{body.u16(), connected};
    }
    case ParameterType::kRoSpecEvent: {
      const bool started = body.u8() == 0;
      return RoSpecNotice{body.u32(), started};
    }
    case ParameterType::kBufferOverflowEvent:
      return OverflowNotice{};
    case ParameterType::kBufferLevelEvent:
      return FaultNotice{fmt::format("its report buffer is {}% full", body.u8())};
    case ParameterType::kExceptionEvent:
      return FaultNotice{fmt::format("it reports a fault: {}", quoteReader(body.text()))};
    default:
      return std::nullopt;
  }
}

std::string describeStatus(std::uint16_t code, Cursor rest) {
  const std::string text = rest.text();
  std::string description = fmt::format("status {}", code);
  while (!rest.empty()) {
    auto [type, body] = rest.parameter();
    if (type != ParameterType::kParameterError) continue;
    description += fmt::format(" in parameter {}", body.u16());
  }
  return text.empty() ? description : fmt::format("{} ({})", quoteReader(text), description);
}

}  // namespace

Notification decodeNotification(ByteView body) {
  Notification found;
  for (Cursor outer(body); !outer.empty();) {
    Parameter data = outer.parameter();
    while (data.type == ParameterType::kNotificationData && !data.body.empty()) {
      Parameter part = data.body.parameter();
      if (part.type == ParameterType::kUtcTimestamp || part.type == ParameterType::kUptime) {
        found.stamp = deviceMicroseconds(part.body.u64());
      } else if (auto notice = decodeNotice(part.type, part.body)) {
        found.notices.push_back(std::move(*notice));
      }
    }
  }
  return found;
}

PortStates decodePortStates(ByteView body) {
  constexpr std::uint8_t kHigh = 1;
  PortStates found;
  for (Cursor cursor(body); !cursor.empty();) {
    Parameter part = cursor.parameter();
    if (part.type == ParameterType::kAntennaProperties) {
      const bool connected = part.body.flag();
      found.antennas.push_back({part.body.u16(), connected});
    } else if (part.type == ParameterType::kGpiState) {
      const std::uint16_t port = part.body.u16();
      const bool enabled = part.body.flag();
      const std::uint8_t level = part.body.u8();
      if (enabled && level <= kHigh) found.inputs.push_back({port, level == kHigh});
    }
  }
  return found;
}

std::optional<std::string> decodeRefusal(const Frame& answer) {
  Cursor cursor(answer.body);
  if (answer.type == MessageType::kCustom) cursor.skip(5);  // The vendor and the subtype.
  while (!cursor.empty()) {
    auto [type, body] = cursor.parameter();
    if (type != ParameterType::kStatus) continue;
    if (const std::uint16_t code = body.u16()) return describeStatus(code, body);
    break;
  }
  if (answer.type == MessageType::kError) return "it gave no reason";
  return std::nullopt;
}

}  // namespace edge::readers::llrp
