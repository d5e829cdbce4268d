#include "transport/mqtt/topics.h"

#include <fmt/core.h>

namespace edge::transport {
namespace {

std::string_view topicLevel(Message::Type type) {
  switch (type) {
    case Message::Type::kEpcis:
      return "epcis/";
    case Message::Type::kAlert:
      return "alert/";
    case Message::Type::kStream:
      break;
  }
  return "stream/";
}

}  // namespace

Topics::Topics(std::string_view agent_id) : root_(fmt::format("edge/{}/", agent_id)) {}

Topics::Publication Topics::of(Parcel parcel) const {
  return {fmt::format("{}{}{}", root_, topicLevel(parcel.type), parcel.name),
          std::move(parcel.payload)};
}

Topics::Publication Topics::status(std::string_view state, std::string_view details) const {
  const std::size_t first_key = details.find('"');
  const std::string rest =
      first_key == std::string_view::npos ? "}" : fmt::format(",{}", details.substr(first_key));
  return {root_ + "status", fmt::format(R"({{"state":"{}"{})", state, rest), true};
}

std::size_t Topics::overhead() const {
  return root_.size() + topicLevel(Message::Type::kStream).size();
}

}  // namespace edge::transport
