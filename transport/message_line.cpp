#include "transport/message_line.h"

#include <fmt/core.h>

#include "transport/epcis/document.h"

namespace edge::transport {

// Names are publishable, and so need no escaping. A body is a JSON object with members.
std::string lineOf(const Message& message, std::optional<Time> time) {
  if (message.type == Message::Type::kStream) return message.body;
  const std::string_view members =
      std::string_view(message.body).substr(message.body.empty() ? 0 : 1);
  if (message.type != Message::Type::kEpcis) {
    const char* stream = message.type == Message::Type::kAlert ? "alert" : "ack";
    return fmt::format(R"({{"stream":"{}",{})", stream, members);
  }
  const std::string when = time ? fmt::format(R"("time":"{}",)", formatTime(*time)) : "";
  const std::string context =
      message.namespaces.empty() ? "" : fmt::format(R"("@context":{},)", epcis::contextOf(message));
  return fmt::format(R"({{"stream":"epcis",{}"rule":"{}","event":{{{}{}}})", when, message.name,
                     context, members);
}

}  // namespace edge::transport
