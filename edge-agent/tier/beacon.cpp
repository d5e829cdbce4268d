#include "edge-agent/tier/beacon.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/log.h"
#include "edge-agent/tier/resend.h"
#include "transport/mqtt/topics.h"
#include "transport/selection.h"

namespace edge::tier {
namespace {

/// Under a second, as that is how often an idle agent calls.
constexpr Duration kHeartbeatInterval = 900ms;

net::MqttBroker brokerBeside(const Setting& uplink, const std::string& agent_id) {
  auto broker = net::MqttBroker::from(uplink, fmt::format("edge-{}-{}", agent_id, uplink.name()));
  broker.client_id += "-tier";
  return broker;
}

}  // namespace

std::vector<Setting> uplinksToSiteServers(const Site& site) {
  std::vector<Setting> uplinks = site.settings["uplinks"].entries();
  std::erase_if(uplinks,
                [](const Setting& it) { return !it["site_tier"] || !it["site_tier"].boolean(); });
  const std::vector<Setting> forwarded = site.settings["agent"]["forward"].items();
  for (const Setting& uplink : uplinks) {
    if (forwarded.empty()) uplink["site_tier"].fail("needs streams under agent.forward");
    const transport::Selection selection(uplink, {Message::Type::kEpcis, Message::Type::kAlert,
                                                  Message::Type::kStream, Message::Type::kAck});
    for (const Setting& name : forwarded) {
      if (selection.takes({Message::Type::kStream, name.text()})) continue;
      uplink["site_tier"].fail(fmt::format(
          "needs every forwarded stream, and this uplink leaves out {}", quote(name.text())));
    }
  }
  return uplinks;
}

Beacon::Beacon(const Site& site, const Setting& uplink, store::Writer& writer, Counters& counters)
    : uplink_(uplink),
      agent_id_(site.agent_id),
      root_(fmt::format("{}/{}/", transport::readTopicPrefix(uplink["topic_prefix"]), agent_id_)),
      store_{site.data_dir},
      writer_(writer),
      answers_(counters[fmt::format("uplink.{}.resends", uplink.name())]),
      link_({.name = fmt::format("uplink {} (site tier)", uplink.name()),
             .broker = brokerBeside(uplink, agent_id_),
             .subscriptions = {root_ + std::string(kRequestLevel)},
             .on_connected =
                 [this](std::size_t bytes) {
                   const std::size_t topic = root_.size() + kAnswerLevel.size();
                   largest_answer_ = std::min(kLargestPayload, bytes - std::min(bytes, topic));
                 },
             .on_message = [this](const auto& request) { answer(request); }}) {}

void Beacon::note(Heartbeat heartbeat, const std::map<std::string, Health>& devices) {
  submitted_ = heartbeat.seq;
  const Time now = currentTime();
  if (now < next_heartbeat_) return;
  next_heartbeat_ = now + kHeartbeatInterval;
  for (const auto& [name, health] : devices) {
    if (health.state == Health::kDown && heartbeat.down.size() < kMostDevicesNamed)
      heartbeat.down.push_back(name);
  }
  link_.publish({root_ + std::string(kHeartbeatLevel), formatHeartbeat(agent_id_, heartbeat)});
}

void Beacon::answer(const net::MqttConnection::Received& request) {
  try {
    Request asked = parseRequest(request.payload);
    asked.to = std::min(asked.to, submitted_.load());
    // What is not committed yet must not pass for lost.
    if (request.retained || asked.to < asked.from || !writer_.flush()) return;
    store::HistoryReader history(store_);
    link_.publish(
        {root_ + std::string(kAnswerLevel), answerFromJournal(history, asked, largest_answer_)});
    answers_.add();
  } catch (const store::Damage& damage) {
    // The server asks again, and then gets what the repair could save.
    writer_.reportDamage(damage.what());
  } catch (const Error& error) {
    log::warning("uplink {}: a request to resend is not answered: {}", uplink_.name(),
                 error.what());
  }
}

}  // namespace edge::tier
