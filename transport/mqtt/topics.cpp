#include "transport/mqtt/topics.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::transport {
namespace {

constexpr std::size_t kLongestPrefix = 200;

std::string_view topicLevel(Message::Type type) {
  switch (type) {
    case Message::Type::kEpcis:
      return "epcis/";
    case Message::Type::kAlert:
      return "alert/";
    case Message::Type::kAck:
      return "ack";
    case Message::Type::kStream:
      break;
  }
  return "stream/";
}

}  // namespace

std::string readTopicPrefix(const Setting& setting) {
  if (!setting) return std::string(Topics::kUsualPrefix);
  std::string prefix = setting.text();
  if (prefix.ends_with('/')) prefix.pop_back();
  // Brokers hang up on some other characters, and would do so at every retry.
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '+' && c != '#'; };
  if (prefix.empty() || prefix.size() > kLongestPrefix || !std::ranges::all_of(prefix, is_plain) ||
      prefix.find("${") != std::string::npos) {
    setting.fail(
        fmt::format("must be 1 to {} ASCII characters with no wildcard or variable, such as "
                    "'acme/dc1'",
                    kLongestPrefix));
  }
  return prefix;
}

Topics::Topics(std::string_view agent_id, std::string_view prefix)
    : root_(fmt::format("{}/{}/", prefix, agent_id)) {}

Topics::Publication Topics::of(Parcel parcel) const {
  if (parcel.type == Message::Type::kAck) parcel.name.clear();
  return {fmt::format("{}{}{}", root_, topicLevel(parcel.type), parcel.name),
          std::move(parcel.payload)};
}

Topics::Publication Topics::status(std::string_view state, std::string_view details) const {
  const std::size_t first_key = details.find('"');
  const std::string rest =
      first_key == std::string_view::npos ? "}" : fmt::format(",{}", details.substr(first_key));
  return {root_ + "status", fmt::format(R"({{"state":"{}"{})", state, rest), true};
}

std::optional<std::string> Topics::tableIn(std::string_view topic) const {
  const std::string parent = root_ + "table/";
  if (!topic.starts_with(parent)) return std::nullopt;
  return std::string(topic.substr(parent.size()));
}

std::size_t Topics::overhead() const {
  return root_.size() + topicLevel(Message::Type::kStream).size();
}

}  // namespace edge::transport
