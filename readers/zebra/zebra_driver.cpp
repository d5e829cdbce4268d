#include "readers/zebra/zebra_driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "readers/messages/document.h"
#include "readers/messages/message_driver.h"
#include "readers/messages/read_fields.h"

namespace edge::readers::zebra {
namespace {

using namespace messages;

std::string plainMac(std::string_view text) {
  std::string mac = lowerCase(text);
  std::erase_if(mac, [](char character) { return character == ':' || character == '-'; });
  return mac;
}

std::optional<bool> levelOf(const Value& state) {
  const std::string word = lowerCase(textOf(state));
  if (word != "high" && word != "low") return {};
  return word == "high";
}

bool says(const Value& object, std::string_view name, std::string_view word) {
  return equalsIgnoringCase(textOf(memberOf(object, name)), word);
}

/// Newer firmware has a count for each data path, and older has one for all.
std::optional<std::uint64_t> messagesDropped(const Value& gateway) {
  const Value& paths = memberOf(gateway, "dataPathStatistics");
  std::optional<std::uint64_t> total;
  for (const Value& path : itemsOf(paths.isNull() ? gateway : paths)) {
    const auto count = numberOf(memberOf(path, "numDataMessagesDropped"));
    if (count)
      total = total.value_or(0) + static_cast<std::uint64_t>(std::clamp(*count, 0.0, 1e12));
  }
  return total;
}

/// Heartbeats have a connection of their own, so they can arrive while reads cannot.
bool hasNoDataPath(const Value& gateway) {
  const auto paths = itemsOf(memberOf(memberOf(gateway, "interfaceConnectionStatus"), "data"));
  return !paths.empty() && std::ranges::all_of(paths, [](const Value& path) {
    return says(path, "connectionStatus", "disconnected");
  });
}

class ZebraDecoder final : public Decoder {
 public:
  explicit ZebraDecoder(const Setting& table) {
    if (const auto given = table["mac"]) {
      mac_ = plainMac(given.text());
      if (mac_.size() != 12 || !fromHex(mac_)) given.fail("must be like \"84:24:8D:00:11:22\"");
    }
  }

  Batch decode(const Payload& payload) override {
    if (payload.retained) return retainedBatch();
    if (payload.text.empty()) return {};
    const Value document = parseDocument(payload.text);
    Batch batch{.shows_life = itemsOf(document).empty()};
    for (const Value& event : itemsOf(document)) {
      const Value& data = memberOf(event, "data");
      if (isAnothers(data)) {
        batch.drop("other_reader");
        continue;
      }
      batch.shows_life = true;
      decodeEvent(lowerCase(textOf(memberOf(event, "type"))), data,
                  stampOf(memberOf(event, "timestamp")), batch);
    }
    return batch;
  }

 private:
  bool isAnothers(const Value& data) const {
    if (mac_.empty()) return false;
    std::string_view mac = textOf(memberOf(data, "MAC"));
    if (mac.empty()) mac = textOf(memberOf(memberOf(data, "system"), "macAddress"));
    return !mac.empty() && plainMac(mac) != mac_;
  }

  void decodeEvent(const std::string& type, const Value& data, DeviceTime stamp, Batch& batch) {
    if (!memberOf(data, "idHex").isNull()) {
      waits_for_trigger_ = type == "portal";
      decodeTag(data, stamp, batch);
    } else if (type == "heartbeat") {
      decodeHeartbeat(data, stamp, batch);
    } else if (type == "gpi") {
      const auto port = smallNumberOf(memberOf(data, "pin"));
      const auto level = levelOf(memberOf(data, "state"));
      if (!port || !level) return batch.drop("malformed", "dropped a faulty gpi event");
      batch.add(stamp, InputLevel{*port, *level});
    } else if (type == "error" || type == "warning") {
      const std::string_view message = textOf(memberOf(data, "message"));
      batch.add(stamp, Remark{fmt::format("its {}: {}", type, quote(message))});
    } else if (!memberOf(data, "tagData").isNull()) {
      batch.drop("malformed", "this is a handheld sled's JSON; map it with the json driver");
    } else if (type.empty() || data.isNull()) {
      batch.drop("malformed", "dropped something that is no IoT Connector event");
    } else if (type == "gpo") {
      batch.add(stamp, SignOfLife{});
    } else {
      batch.drop("unmatched", fmt::format("ignored an event of type {}", quote(type)));
    }
  }

  void decodeTag(const Value& tag, DeviceTime stamp, Batch& batch) {
    auto epc = epcOfHex(textOf(memberOf(tag, "idHex")));
    if (!epc) return batch.drop("malformed", "dropped a read without a valid idHex");
    const auto antenna = antennaOf(memberOf(tag, "antenna"), warned_of_antenna_, batch);
    if (!antenna) return;
    const double megahertz = numberOf(memberOf(tag, "channel")).value_or(0);
    batch.add(stamp,
              Read{.epc = std::move(*epc),
                   .tid = tidOfHex(textOf(memberOf(tag, "TID"))),
                   .antenna = *antenna,
                   .centi_dbm = centiDbmOf(numberOf(memberOf(tag, "peakRssi"))),
                   .centi_degrees = centiDegreesOf(numberOf(memberOf(tag, "phase"))),
                   .pc = pcOfHex(textOf(memberOf(tag, "PC"))),
                   // A smaller number can only be a channel's index.
                   .frequency_khz = megahertz < 800 ? 0 : frequencyOf(megahertz * 1000).value_or(0),
                   .count = smallNumberOf(memberOf(tag, "reads")).value_or(0)});
  }

  void decodeHeartbeat(const Value& data, DeviceTime stamp, Batch& batch) {
    const Value& radio = memberOf(data, "radio_control");
    const Value& gateway = memberOf(data, "reader_gateway");
    batch.add(stamp, Heartbeat{});
    batch.add(stamp, Blindness{blindnessOf(radio, gateway)});
    for (const auto& [name, state] : membersOf(memberOf(radio, "antennas"))) {
      const auto antenna = smallNumberOf(Value::ofText(name));
      if (!antenna) continue;
      batch.add(stamp, AntennaState{*antenna, !equalsIgnoringCase(textOf(state), "disconnected")});
    }
    for (const auto& [name, state] : membersOf(memberOf(memberOf(data, "system"), "GPI"))) {
      const auto port = smallNumberOf(Value::ofText(name));
      const auto level = levelOf(state);
      if (port && level) batch.add(stamp, InputLevel{*port, *level, InputLevel::Kind::kStatement});
    }
    if (const auto dropped = messagesDropped(gateway)) {
      // It counts from the reader's start, so the first is old news and a lower one a restart.
      const std::uint64_t before = dropped_.value_or(*dropped);
      const std::uint64_t lost = *dropped - (*dropped < before ? 0 : before);
      if (lost > 0) batch.add(stamp, Loss{lost});
      dropped_ = dropped;
    }
  }

  const char* blindnessOf(const Value& radio, const Value& gateway) const {
    if (says(radio, "radioConnection", "disconnected")) return "its radio is disconnected";
    if (hasNoDataPath(gateway)) return "its tag data endpoint is disconnected";
    if (says(radio, "radioActivity", "inactive") && !waits_for_trigger_) {
      return "its radio is not reading";
    }
    return "";
  }

  std::string mac_;
  bool warned_of_antenna_ = false;
  /// In portal mode the radio rests between loads.
  bool waits_for_trigger_ = false;
  std::optional<std::uint64_t> dropped_;
};

}  // namespace

std::unique_ptr<messages::Decoder> makeZebraDecoder(const Setting& table) {
  return std::make_unique<ZebraDecoder>(table);
}

std::unique_ptr<Driver> makeZebraDriver(const Setting& table, ReaderId id, Counters& counters) {
  static constexpr std::array<std::string_view, 1> kKeys{"mac"};
  return messages::makeMessageDriver(
      {.keys = kKeys, .timeout = 3min, .make_decoder = makeZebraDecoder}, table, id, counters);
}

}  // namespace edge::readers::zebra
