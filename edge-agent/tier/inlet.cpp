#include "edge-agent/tier/inlet.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/text.h"
#include "transport/mqtt/topics.h"

namespace edge::tier {
namespace {

constexpr std::size_t kMostGateways = 1000;
/// What comes beyond this is asked for again.
constexpr std::size_t kMostInboxBytes = std::size_t{32} << 20;

}  // namespace

GatewaySettings GatewaySettings::from(const Site& site) {
  const Setting table = site.settings["gateways"];
  table.allowOnly({"agents", "max_lag", "topic_prefix"}, {net::MqttBroker::kKeys});
  for (const char* devices : {"readers", "sensors"}) {
    if (!site.settings[devices]) continue;
    site.settings[devices].fail(
        "a site server's time trails its gateways', so give these an agent of their own");
  }
  GatewaySettings settings{
      table, net::MqttBroker::from(table, fmt::format("edge-{}-gateways", site.agent_id)),
      transport::readTopicPrefix(table["topic_prefix"])};
  for (const Setting& agent : table["agents"].items()) {
    if (!isPublishableName(agent.text())) agent.fail("must be 1 to 64 letters, digits, _ or -");
    if (agent.text() == site.agent_id) agent.fail("is this agent's own id");
    if (std::ranges::count(settings.agents, agent.text()) > 0) agent.fail("is named twice");
    if (settings.agents.size() == kMostGateways)
      agent.fail(fmt::format("a site server takes at most {} gateways", kMostGateways));
    settings.agents.push_back(agent.text());
  }
  if (settings.agents.empty()) table.fail("needs agents: the ids of the gateways to wait for");
  std::ranges::sort(settings.agents);
  // An idle gateway is heard once a second.
  if (const auto given = table["max_lag"]) settings.max_lag = given.duration(4s, 24h);
  return settings;
}

Inlet::Inlet(GatewaySettings settings, Pipeline& pipeline, Counters& counters, ProblemSink problems,
             std::function<void()> wake)
    : settings_(std::move(settings)),
      malformed_(counters["gateways.dropped.malformed"]),
      overflows_(counters["gateways.deferred"]),
      problems_(std::move(problems)),
      wake_(std::move(wake)),
      merger_(settings_.agents, settings_.max_lag,
              {pipeline, counters, problems_,
               [this](const std::string& agent, const Request& request) {
                 link_.publish({topicOf(agent, kRequestLevel), formatRequest(request)});
               }},
              currentTime()),
      link_({.name = "gateways",
             .broker = settings_.broker,
             .subscriptions = subscriptions(),
             .on_connected = [this](std::size_t /*bytes*/) { noteConnected(true); },
             .on_disconnected = [this] { noteConnected(false); },
             .on_message = [this](const auto& message) { receive(message); }}) {}

std::string Inlet::topicOf(std::string_view agent, std::string_view level) const {
  return fmt::format("{}/{}/{}", settings_.topic_prefix, agent, level);
}

std::vector<std::string> Inlet::subscriptions() const {
  return {topicOf("+", kStreamLevel) + "/+", topicOf("+", kHeartbeatLevel),
          topicOf("+", kAnswerLevel)};
}

void Inlet::noteConnected(bool connected) {
  const std::lock_guard lock(mutex_);
  inbox_.connected = connected;
}

void Inlet::receive(const net::MqttConnection::Received& message) {
  std::string_view rest = message.topic;
  rest.remove_prefix(std::min(rest.size(), settings_.topic_prefix.size() + 1));
  const std::string_view agent = rest.substr(0, rest.find('/'));
  const auto known = std::ranges::lower_bound(settings_.agents, agent);
  if (known == settings_.agents.end() || *known != agent || message.retained) return;
  rest.remove_prefix(std::min(rest.size(), agent.size() + 1));
  try {
    if (message.too_large) throw Error("it is too large");
    Notice notice = parseNotice(agent, rest, message.payload);
    const std::lock_guard lock(mutex_);
    if (inbox_.bytes >= kMostInboxBytes) return overflows_.add();
    inbox_.bytes += message.payload.size();
    inbox_.notices.emplace_back(known - settings_.agents.begin(), std::move(notice));
  } catch (const Error& error) {
    malformed_.add();
    const std::lock_guard lock(mutex_);
    inbox_.problem =
        fmt::format("a message on {} was dropped: {}", quote(message.topic), error.what());
  }
  wake_();
}

void Inlet::advanceTo(Time now) {
  std::unique_lock lock(mutex_);
  Inbox inbox = std::exchange(inbox_, {.connected = std::nullopt});
  lock.unlock();
  if (inbox.connected) merger_.setConnected(*inbox.connected, now);
  if (!inbox.problem.empty()) problems_(inbox.problem);
  for (auto& [gateway, notice] : inbox.notices) merger_.take(gateway, std::move(notice), now);
  merger_.advanceTo(now);
}

}  // namespace edge::tier
