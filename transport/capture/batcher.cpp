#include "transport/capture/batcher.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "transport/epcis/document.h"

namespace edge::transport::capture {
namespace {

/// The extension prefixes of one document.
class Prefixes {
 public:
  /// False, and nothing changes, if `namespaces` gives one of them another meaning.
  bool add(const std::string& namespaces) {
    if (namespaces.empty() || namespaces == latest_) return true;
    const auto given = nlohmann::json::parse(namespaces).get<std::map<std::string, std::string>>();
    for (const auto& [prefix, uri] : given) {
      if (const auto known = uris_.find(prefix); known != uris_.end() && known->second != uri) {
        return false;
      }
    }
    for (const auto& [prefix, uri] : given) {
      if (!uris_.emplace(prefix, uri).second) continue;
      context_ += (context_.empty() ? "" : ",") + nlohmann::json{{prefix, uri}}.dump();
    }
    latest_ = namespaces;
    return true;
  }

  /// Entries for `@context`. Each prefix has an object to itself, as FasTnT reads no second member.
  const std::string& context() const { return context_; }

  std::string header() const {
    std::string pairs;
    for (const auto& [prefix, uri] : uris_) {
      pairs += fmt::format("{}{}={}", pairs.empty() ? "" : ",", prefix, uri);
    }
    return pairs;
  }

 private:
  std::map<std::string, std::string> uris_;
  std::string context_;
  std::string latest_;
};

/// At most. Each prefix after the first follows a comma, and gains a pair of braces.
std::size_t contextBytes(const std::string& namespaces) {
  return namespaces.size() + 1 + 2 * static_cast<std::size_t>(std::ranges::count(namespaces, ','));
}

EventMark markOfEvent(const Message& event) {
  const auto json = nlohmann::json::parse(event.body, nullptr, false);
  if (!json.is_object()) return {};
  return {json.value("eventID", ""), json.contains("errorDeclaration")};
}

}  // namespace

void Batcher::announce(const Announced& limits) {
  if (limits.events) announced_.events = limits.events;
  if (limits.bytes) announced_.bytes = limits.bytes;
}

std::size_t Batcher::room() const {
  // Twice a document, since a footprint counts more than the bytes that are sent.
  const std::size_t wanted = 2 * own_.bytes;
  return waiting_.size() < own_.events && waiting_bytes_ < wanted ? wanted - waiting_bytes_ : 0;
}

void Batcher::add(std::vector<store::StoredMessage> events) {
  for (store::StoredMessage& stored : events) {
    waiting_bytes_ += store::footprint(stored.message);
    waiting_.push_back(std::move(stored));
  }
}

Batch Batcher::pack(std::size_t most_events, Time now) const {
  most_events = std::min(most_events, announced_.events.value_or(most_events));
  const std::size_t most_bytes = std::min(bytes_, announced_.bytes.value_or(bytes_));
  std::vector<Message> events;
  Prefixes prefixes;
  std::size_t bytes = epcis::makeDocument(std::vector<Message>(1), now).size();
  for (const store::StoredMessage& stored : waiting_) {
    const Message& event = stored.message;
    const bool declared = !events.empty() && event.namespaces == events.back().namespaces;
    bytes += event.body.size() + 1 + (declared ? 0 : contextBytes(event.namespaces));
    const bool fits = events.empty() || (events.size() < most_events && bytes <= most_bytes);
    if (!fits || !prefixes.add(event.namespaces)) break;
    events.push_back(event);
  }
  // A document declares what its first event does.
  events.front().namespaces = prefixes.context();
  return {events.size(), epcis::makeDocument(events, now), prefixes.header(),
          markOfEvent(events.back())};
}

bool Batcher::exceedsAnnounced(const Batch& batch) const {
  return announced_.bytes && batch.document.size() > *announced_.bytes;
}

store::Progress Batcher::accept(const Batch& batch) {
  largest_accepted_ = std::max(largest_accepted_, batch.document.size());
  events_ = std::min(2 * events_, own_.events);
  return {remove(batch.events)};
}

void Batcher::narrow(const Batch& batch) { events_ = std::max<std::size_t>(batch.events / 2, 1); }

store::Progress Batcher::refuse(const Batch& batch, const std::string& reason) {
  narrow(batch);
  if (batch.events > 1) return {};
  const store::Sequence sequence = remove(1);
  return {sequence, {{sequence, reason}}};
}

store::Progress Batcher::refuseAsTooLarge(const Batch& batch, const std::string& reason,
                                          const Announced& limits) {
  announce(limits);
  const bool explained =
      exceedsAnnounced(batch) || batch.events > announced_.events.value_or(batch.events);
  if (!explained) bytes_ = std::min(bytes_, std::max(largest_accepted_, batch.document.size() / 2));
  return refuse(batch, reason);
}

store::Sequence Batcher::remove(std::size_t count) {
  store::Sequence last = 0;
  for (; count > 0; --count) {
    last = waiting_.front().sequence;
    waiting_bytes_ -= store::footprint(waiting_.front().message);
    waiting_.pop_front();
  }
  return last;
}

}  // namespace edge::transport::capture
