#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/observation.h"
#include "edge-agent/config/site.h"
#include "edge-agent/tier/link.h"
#include "edge-agent/tier/protocol.h"
#include "store/writer.h"

namespace edge::tier {

/// The tables under `[uplinks]` that have `site_tier = true`. Throws Error for one that could not
/// serve a site server.
std::vector<Setting> uplinksToSiteServers(const Site& site);

/// A gateway's side of the site tier, beside one uplink: it sends heartbeats, and sends again from
/// the journal what a site server has missed. It has a connection of its own, so that neither waits
/// behind a backlog.
class Beacon {
 public:
  /// `writer` and `counters` outlive it.
  Beacon(const Site& site, const Setting& uplink, store::Writer& writer, Counters& counters);

  const Setting& uplink() const { return uplink_; }

  /// Call it often, once all up to `heartbeat.seq` has been submitted to the writer.
  void note(Heartbeat heartbeat, const std::map<std::string, Health>& devices);

 private:
  void answer(const net::MqttConnection::Received& request);

  Setting uplink_;
  std::string agent_id_;
  std::string root_;
  store::Address store_;
  store::Writer& writer_;
  Counter& answers_;
  std::atomic<Sequence> submitted_ = 0;
  std::size_t largest_answer_ = 0;
  Time next_heartbeat_ = kLongAgo;
  /// Last, so that its thread ends before what it uses.
  Link link_;
};

}  // namespace edge::tier
