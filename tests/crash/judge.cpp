#include "tests/crash/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "store/sqlite.h"

namespace edge::crash {
namespace {

constexpr std::string_view kIdPrefix = "urn:uuid:";
constexpr std::size_t kIdBytes = kIdPrefix.size() + 36;

template <typename... Args>
[[noreturn]] void violate(fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(fmt::format(format, std::forward<Args>(args)...));
}

/// Byte for byte: a document's events, a parcel's lines, or the one alert. No text in them holds a
/// brace.
std::vector<std::string_view> messagesIn(const transport::Parcel& parcel) {
  std::string_view text = parcel.payload;
  if (parcel.type == Message::Type::kEpcis) text.remove_prefix(text.find("\"eventList\""));
  std::vector<std::string_view> messages;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
    if (text[at] == '{' && depth++ == 0) start = at;
    if (text[at] == '}' && --depth == 0) messages.push_back(text.substr(start, at + 1 - start));
  }
  return messages;
}

std::string textMember(const std::string& body, std::string_view name) {
  const std::string key = fmt::format(R"("{}":")", name);
  const std::size_t start = body.find(key) + key.size();
  return body.substr(start, body.find('"', start) - start);
}

store::Database lookInto(const store::Address& address) {
  return {address.file(), store::Database::Access::kRead, address.vfs};
}

}  // namespace

std::string Judge::IdNumbers::withoutIds(std::string body) {
  // A forwarded line ends with its run and its number.
  body.resize(std::min(body.size(), body.find(R"(,"run":)")));
  for (std::size_t at = 0; (at = body.find(kIdPrefix, at)) != std::string::npos;) {
    const auto entry = numbers_.emplace(body.substr(at, kIdBytes), numbers_.size()).first;
    body.replace(at, kIdBytes, std::to_string(entry->second));
  }
  return body;
}

void Judge::onCommitted() {
  for (const Offer& offer : std::exchange(in_doubt_, {})) follow(offer);
}

void Judge::follow(const Offer& offer) {
  const std::string chunk = offer.batch.journal ? offer.batch.journal->bytes : "";
  journal_bytes_ += std::ssize(chunk);
  const std::vector<Message> expected = twin_.follow(chunk);
  if (offer.state && *offer.state != stateOf(twin_.engine()))
    violate("state: the rules differ from those of a run with no crash");

  const std::vector<Message>& made = offer.batch.messages;
  for (std::size_t index = 0; index < std::max(made.size(), expected.size()); ++index) {
    const auto body = [index](const std::vector<Message>& messages, IdNumbers& ids) {
      return index < messages.size() ? ids.withoutIds(messages[index].body) : "nothing";
    };
    const std::string agents = body(made, agents_ids_);
    const std::string twins = body(expected, twins_ids_);
    if (agents != twins) violate("results: {} where a run with no crash gives {}", agents, twins);
    if (!made[index].fault.empty()) violate("results: {} is invalid", agents);
    checkWhereabouts(made[index]);
    places_.emplace(made[index].body, committed_.size());
    committed_.push_back(made[index]);
  }
}

// The twin takes cleaning's word, so this is what shows a tag that arrives or departs twice.
void Judge::checkWhereabouts(const Message& message) {
  if (message.type != Message::Type::kStream) return;
  std::string& zone = zones_[textMember(message.body, "epc")];
  const std::string named = textMember(message.body, "zone");
  const bool arrives = message.name == "arrival";
  if (zone != (arrives ? "" : named))
    violate("whereabouts: {} of a tag in '{}'", message.body, zone);
  zone = arrives ? named : "";
}

void Judge::onStarted(const store::Address& address) {
  const std::int64_t stored = lookInto(address).integer(
      "SELECT bytes_before + length(bytes) FROM journal ORDER BY id DESC");
  if (stored > journal_bytes_) onCommitted();
  in_doubt_.clear();
  if (stored != journal_bytes_)
    violate("durability: {} bytes of journal were committed, and {} are there", journal_bytes_,
            stored);
}

void Judge::onArrival(const std::string& uplink, const transport::Parcel& parcel) {
  for (const std::string_view body : messagesIn(parcel)) onArrival(uplink, parcel.name, body);
}

void Judge::onArrival(const std::string& uplink, const std::string& name, std::string_view body) {
  const auto found = places_.find(body);
  if (found == places_.end() || committed_[found->second].name != name)
    violate("invented: {} got {}, which was never committed", uplink, body);
  std::size_t& reached = reached_[uplink];
  if (found->second < reached) {
    ++repeats_;
    return;
  }
  const std::size_t due = nextDue(uplink, reached);
  if (found->second != due)
    violate("order: {} got message {} before {}", uplink, found->second, due);
  reached = due + 1;
}

std::size_t Judge::nextDue(const std::string& uplink, std::size_t place) const {
  const auto refused = refused_.find(uplink);
  while (place < committed_.size() && refused != refused_.end() &&
         refused->second.contains(committed_[place].name)) {
    ++place;
  }
  return place;
}

void Judge::close(const store::Address& address, std::span<const std::string> uplinks) const {
  store::Database database = lookInto(address);
  store::Statement set_aside(database, "SELECT body FROM set_aside WHERE uplink = ? ORDER BY id");
  for (const std::string& uplink : uplinks) {
    const std::size_t due = nextDue(uplink, reached_.contains(uplink) ? reached_.at(uplink) : 0);
    if (due < committed_.size()) violate("delivery: {} never got {}", uplink, committed_[due].body);
    auto rows = set_aside.query(uplink);
    for (std::size_t place = 0; place < committed_.size(); ++place) {
      if (nextDue(uplink, place) != place &&
          (!rows.next() || rows.text(0) != committed_[place].body))
        violate("refusals: {} is not set aside for {}", committed_[place].body, uplink);
    }
    if (rows.next()) violate("refusals: {} is set aside for {}", rows.text(0), uplink);
  }
  if (database.integer("SELECT count(*) FROM outbox") > 0)
    violate("delivery: the outbox is not empty");
}

}  // namespace edge::crash
