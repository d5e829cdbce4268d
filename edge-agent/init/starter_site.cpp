#include "edge-agent/init/starter_site.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "core/settings.h"
#include "core/text.h"
#include "core/value_json.h"
#include "net/mqtt_broker.h"

namespace edge::init {
namespace {

constexpr std::size_t kMostDoorAntennas = 4;

constexpr std::string_view kStarterSite =
    R"(# One gateway: its readers, where their antennas are, and where its events go.
# After a change, run `edge-agent check` on this file.

[agent]
# Names this gateway in topics and alerts. No two on one broker may share it.
id = "{id}"
rules = ["rules.sql"]
# time_zone = "Europe/Berlin"

# {found}
{reader}# power_dbm = 27

{portal}# A photocell on the reader's input 1 tells where each load begins and ends.
# trigger = "dock:1"
# The read point in this door's events. Use your own GLN.
# location = "urn:epc:id:sgln:0614141.00777.1"

# A zone is a place where tags stay, such as a rack.
{zones}
# A lamp on the reader's output 1, for the last rule in rules.sql.
# [outputs.door-1-green]
# port = "dock:1"

{uplink}
# The console, the API and /metrics, for this machine only.
[http]
listen = "127.0.0.1:8080"
)";

constexpr std::string_view kStarterRules =
    R"(-- What matters at this site. A `load` is all the tags that went through a portal together.
-- After a change, run `edge-agent test` on the site file; its cases are in tests/.

-- Each of these publishes an EPCIS event on edge/<agent id>/epcis/<rule>.
CREATE RULE shipped AS
  SELECT epcs FROM load WHERE direction = 'out'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'shipping', disposition = 'in_transit');

CREATE RULE received AS
  SELECT epcs FROM load WHERE direction = 'in'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'receiving', disposition = 'in_progress');

-- A portal without sides cannot tell the way.
CREATE RULE passed AS
  SELECT epcs FROM load WHERE direction IS NULL
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs);

-- An alert is for people, and goes to edge/<agent id>/alert/<rule>. This one lets a blip pass.
CREATE RULE device_down AS
  SELECT lost.source, lost.reason
  FROM SEQ(health lost, NOT health back) BY source WITHIN 1 MINUTE
  WHERE lost.state = 'down'
  EMIT Alert (severity = 'error', message = source || ' has been down for a minute');

-- With [outputs.door-1-green] in the site file, this lights the lamp while tags go through.
-- CREATE RULE door_busy AS
--   SELECT epc FROM sighting WHERE portal = 'door-1'
--   EMIT Output (name = 'door-1-green', hold = 2 SECONDS);
)";

constexpr std::string_view kStarterCases =
    R"(# Cases for rules.sql. They run in virtual time, with no reader and no broker.

[names]
cases = ["urn:epc:id:sgtin:0614141.812345.1", "urn:epc:id:sgtin:0614141.812345.2"]

[[case]]
name = "what goes out is shipped"
given = [{ time = "0s", stream = "load", portal = "door-1", direction = "out", epcs = "$cases" }]
expect = [{ epcis = "shipped", epcList = "$cases", bizStep = "shipping", exactly = 1 }]
forbid = [{ epcis = "received" }, { epcis = "passed" }]

[[case]]
name = "what comes in is received"
given = [{ time = "0s", stream = "load", portal = "door-1", direction = "in", epcs = "$cases" }]
expect = [{ epcis = "received", epcList = "$cases", bizStep = "receiving", exactly = 1 }]
forbid = [{ epcis = "shipped" }, { epcis = "passed" }]

[[case]]
name = "a load with no direction is only observed"
given = [{ time = "0s", stream = "load", portal = "door-1", epcs = "$cases" }]
expect = [{ epcis = "passed", epcList = "$cases", exactly = 1 }]
forbid = [{ epcis = "shipped" }, { epcis = "received" }]

[[case]]
name = "a reader that stays down is reported"
given = [{ time = "0s", stream = "health", source = "dock", state = "down" }]
expect = [{ alert = "device_down", time = "1m", source = "dock", exactly = 1 }]

[[case]]
name = "a reader that comes back is not"
given = [
  { time = "0s", stream = "health", source = "dock", state = "down" },
  { time = "20s", stream = "health", source = "dock", state = "up" },
]
forbid = [{ alert = "device_down" }]
)";

/// JSON's escapes are TOML's too.
std::string inQuotes(const std::string& text) { return dumpJson(Json(text)); }

/// Every `stride`th antenna, as a TOML list.
std::string antennaList(std::span<const std::uint16_t> antennas, std::size_t stride = 1) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < antennas.size(); index += stride) {
    names.push_back(fmt::format("\"{}:{}\"", StarterReader::kName, antennas[index]));
  }
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string portalTable(std::span<const std::uint16_t> antennas) {
  if (antennas.size() == 1) {
    return fmt::format(
        "# A portal is a place that tags go through. To tell the way, it needs a second antenna,\n"
        "# and the keys inside and outside instead of antennas.\n"
        "[portals.door-1]\nantennas = {}\n",
        antennaList(antennas));
  }
  return fmt::format(
      "# A portal is a place that tags go through; from inside to outside is \"out\". Which\n"
      "# antenna faces which side is a guess, and `edge-agent commission` checks it.\n"
      "[portals.door-1]\ninside = {}\noutside = {}\n",
      antennaList(antennas, 2), antennaList(antennas.subspan(1), 2));
}

std::string zoneTables(std::span<const std::uint16_t> antennas) {
  if (antennas.empty()) return "# [zones.rack-1]\n# antennas = [\"dock:5\", \"dock:6\"]\n";
  std::vector<std::string> tables;
  tables.reserve(antennas.size());
  for (std::size_t index = 0; index < antennas.size(); ++index) {
    tables.push_back(fmt::format("[zones.zone-{}]\nantennas = {}\n", antennas[index],
                                 antennaList(antennas.subspan(index, 1))));
  }
  return fmt::to_string(fmt::join(tables, "\n"));
}

std::string uplinkTable(const std::string& broker) {
  if (broker.empty()) {
    return "# With no uplink, `edge-agent run` prints its messages.\n"
           "# [uplinks.plant]\n# type = \"mqtt\"\n# url = \"mqtt://127.0.0.1:1883\"\n";
  }
  const std::string url = fmt::format("url = {}\n", inQuotes(broker));
  try {
    net::MqttBroker::from(Setting::parse(url), "");
  } catch (const Error& error) {
    const std::string_view message = error.what();
    throw Error(fmt::format("--broker{}", message.substr(message.find(": ", message.find("url")))));
  }
  return "# Messages are stored until this broker has them.\n[uplinks.plant]\ntype = \"mqtt\"\n" +
         url + "# username = \"gateway\"\n# password_file = \"broker-password\"\n";
}

}  // namespace

std::string readerTable(const std::string& address) {
  return fmt::format("[readers.{}]\ndriver = \"llrp\"\naddress = {}\n", StarterReader::kName,
                     inQuotes(address));
}

std::vector<StarterFile> starterFiles(const Starter& starter) {
  if (!isPublishableName(starter.agent_id)) {
    throw Error("--id: must be 1 to 64 letters, digits, _ or -");
  }
  const StarterReader& reader = starter.reader;
  const std::span<const std::uint16_t> antennas = reader.antennas;
  const std::size_t at_door = std::min(antennas.size(), kMostDoorAntennas);
  const std::string found =
      reader.model.empty()
          ? "Put your reader's address here. This one is that of `edge-agent simulate`."
          : fmt::format("{}, with antennas on ports {}.", reader.model, fmt::join(antennas, ", "));
  const std::string site =
      fmt::format(kStarterSite, fmt::arg("id", starter.agent_id), fmt::arg("found", found),
                  fmt::arg("reader", readerTable(reader.address)),
                  fmt::arg("portal", portalTable(antennas.first(at_door))),
                  fmt::arg("zones", zoneTables(antennas.subspan(at_door))),
                  fmt::arg("uplink", uplinkTable(starter.broker)));
  return {{starter.site_file, site},
          {"rules.sql", std::string(kStarterRules)},
          {"tests/door.toml", std::string(kStarterCases)}};
}

}  // namespace edge::init
