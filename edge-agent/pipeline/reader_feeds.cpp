#include "edge-agent/pipeline/reader_feeds.h"

#include "core/text.h"

namespace edge {
namespace {

/// Faults in the table are for its driver to tell.
std::set<std::string> streamsFedBy(const Setting& reader) {
  std::set<std::string> streams;
  std::vector<Setting> mappings = reader["map"].items();
  mappings.push_back(reader);
  for (const Setting& mapping : mappings) {
    if (mapping.isTable() && mapping["stream"].isText())
      streams.insert(lowerCase(mapping["stream"].text()));
  }
  if (reader["sensors"]) streams.insert("reading");
  if (reader["inputs"]) streams.insert("input");
  if (streams.empty()) streams = {"read", "input"};
  if (streams.contains("reading")) streams.insert("sample");
  return streams;
}

}  // namespace

void ReaderFeeds::configure(const Setting& site) {
  const std::map<std::string, Reader> before = std::exchange(readers_, {});
  const auto add = [&](const std::string& name, std::set<std::string> streams) {
    const auto known = before.find(name);
    readers_[name] = {std::move(streams), known != before.end() && known->second.down};
  };
  for (const Setting& reader : site["readers"].entries()) add(reader.name(), streamsFedBy(reader));
  has_gateways_ = static_cast<bool>(site["gateways"]);
  for (const Setting& agent : site["gateways"]["agents"].items())
    add(agent.text(), {Impaired::kEvery});
}

void ReaderFeeds::onHealth(const Health& health) {
  const auto reader = readers_.find(health.source);
  if (reader != readers_.end()) reader->second.down = health.state == Health::kDown;
}

void ReaderFeeds::takeAllAsDown() {
  for (auto& [name, reader] : readers_) reader.down = true;
}

Impaired ReaderFeeds::impaired() const {
  static const Catalog built_in;
  std::set<std::string> blind;
  for (const auto& [name, reader] : readers_) {
    if (reader.down) blind.insert(reader.streams.begin(), reader.streams.end());
  }
  Impaired impaired{.declared = {blind.begin(), blind.end()}};
  for (const std::string& name : blind) {
    if (const auto stream = built_in.find(name)) impaired.built_in |= 1U << indexOf(*stream);
  }
  return impaired;
}

}  // namespace edge
