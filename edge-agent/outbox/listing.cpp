#include "edge-agent/outbox/listing.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/value_json.h"
#include "edge-agent/line_printer.h"
#include "transport/message_line.h"

namespace edge::outbox {
namespace {

struct Group {
  void add(const Entry& entry) {
    if (count++ == 0) oldest = entry.time;
    bytes += std::ssize(entry.message.body);
    last_reason = entry.message.fault;
  }

  Json toJson() const {
    return {{"count", count},
            {"bytes", bytes},
            {"oldest", count > 0 ? Json(formatTime(oldest)) : Json()}};
  }

  std::int64_t count = 0;
  std::int64_t bytes = 0;
  Time oldest;
  std::string last_reason;
};

/// By uplink, and by uplink and name.
struct Summary {
  std::map<std::string, Group> undelivered;
  std::map<std::pair<std::string, std::string>, Group> set_aside;
};

Json nullIfEmpty(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// A reason can hold a receiver's words, which must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return text;
}

std::string_view kindOf(Message::Type type) {
  switch (type) {
    case Message::Type::kEpcis:
      return "epcis";
    case Message::Type::kAlert:
      return "alert";
    case Message::Type::kStream:
      return "stream";
    case Message::Type::kAck:
      break;
  }
  return "ack";
}

/// An invalid event's body can be unfinished, and is then given as text.
Json bodyOf(const Message& message) {
  Json body = Json::parse(message.body, nullptr, false);
  return body.is_discarded() ? Json(message.body) : std::move(body);
}

Summary summarize(Contents& contents, const store::Selection& selection) {
  Summary summary;
  for (const std::string& uplink : contents.uplinks()) {
    if (selection.uplink.empty() || uplink == selection.uplink) summary.undelivered[uplink] = {};
  }
  contents.forEach(Pile::kUndelivered, selection, [&](const Entry& entry) {
    if (entry.uplinks.empty()) summary.undelivered[""].add(entry);
    for (const std::string& uplink : entry.uplinks) summary.undelivered[uplink].add(entry);
  });
  contents.forEach(Pile::kSetAside, selection, [&](const Entry& entry) {
    const std::string uplink = entry.uplinks.empty() ? "" : entry.uplinks.front();
    summary.set_aside[{uplink, entry.message.name}].add(entry);
  });
  return summary;
}

void printSummaryAsJson(const Summary& summary) {
  Json json{{"undelivered", Json::array()}, {"set_aside", Json::array()}};
  for (const auto& [uplink, group] : summary.undelivered) {
    json["undelivered"].emplace_back(Json{{"uplink", nullIfEmpty(uplink)}}).update(group.toJson());
  }
  for (const auto& [key, group] : summary.set_aside) {
    const Json head{
        {"uplink", nullIfEmpty(key.first)}, {"name", key.second}, {"reason", group.last_reason}};
    json["set_aside"].emplace_back(head).update(group.toJson());
  }
  printLine(dumpJson(json));
}

void printSummaryAsText(const Summary& summary) {
  printLine(summary.undelivered.empty() ? "Undelivered: none" : "Undelivered:");
  for (const auto& [uplink, group] : summary.undelivered) {
    const std::string since = group.count > 0 ? ", since " + formatTime(group.oldest) : "";
    printLine(fmt::format("  {:>7} for {}{}", group.count,
                          uplink.empty() ? "the next uplink" : uplink, since));
  }
  printLine(summary.set_aside.empty() ? "Set aside: none" : "Set aside:");
  for (const auto& [key, group] : summary.set_aside) {
    const auto& [uplink, name] = key;
    printLine(printable(fmt::format("  {:>7} of {}, {}: {}", group.count, name,
                                    uplink.empty() ? "invalid" : "refused by " + uplink,
                                    group.last_reason)));
  }
}

}  // namespace

void printSummary(Contents& contents, const store::Selection& selection, Style style) {
  const Summary summary = summarize(contents, selection);
  if (style == Style::kJson) {
    printSummaryAsJson(summary);
  } else {
    printSummaryAsText(summary);
  }
}

void printEntry(const Entry& entry, Style style) {
  const Message& message = entry.message;
  if (style == Style::kJson) {
    printLine(dumpJson({{"id", entry.id},
                        {"time", formatTime(entry.time)},
                        {"kind", kindOf(message.type)},
                        {"name", message.name},
                        {"uplinks", entry.uplinks},
                        {"reason", nullIfEmpty(message.fault)},
                        {"message", bodyOf(message)}}));
    return;
  }
  const std::string uplinks =
      entry.uplinks.empty() ? "-" : fmt::to_string(fmt::join(entry.uplinks, ","));
  printLine(printable(fmt::format("{:>7}  {:27}  {}/{}  {}{}{}", entry.id, formatTime(entry.time),
                                  kindOf(message.type), message.name, uplinks,
                                  message.fault.empty() ? "" : "  ", message.fault)));
}

void printExport(const Entry& entry) {
  const Message& message = entry.message;
  if (message.fault.empty() || !entry.uplinks.empty()) {
    printLine(transport::lineOf(message));
    return;
  }
  // Under a stream of its own, so that no importer takes it for a good event.
  printLine(dumpJson({{"stream", "invalid"},
                      {"rule", message.name},
                      {"reason", message.fault},
                      {"message", bodyOf(message)}}));
}

}  // namespace edge::outbox
