#include "readers/impinj/impinj_driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "readers/messages/document.h"
#include "readers/messages/message_driver.h"
#include "readers/messages/read_fields.h"

namespace edge::readers::impinj {
namespace {

using namespace messages;

/// The Date header has whole seconds, and is written a moment after the stream began.
constexpr Duration kDateSlack = 2s;
/// A stamp older than this is not history, but a clock that is not the Date header's.
constexpr Duration kOldestHistory = 72h;

/// Tag memory comes as base64url, and as hex too if the reader is set to send that.
std::string hexOf(const Value& tag, std::string_view name) {
  const std::string_view hex = textOf(memberOf(tag, fmt::format("{}Hex", name)));
  return !hex.empty() ? std::string(hex) : base64ToHex(textOf(memberOf(tag, name))).value_or("");
}

class ImpinjDecoder final : public Decoder {
 public:
  explicit ImpinjDecoder(const Setting& table)
      : hostname_(table["hostname"] ? table["hostname"].text() : "") {}

  Batch decode(const Payload& payload) override {
    Batch batch;
    if (decodePresence(payload.text, batch)) return batch;
    if (payload.retained) return retainedBatch();
    const Value document = payload.text.empty() ? Value::ofList({}) : parseDocument(payload.text);
    // A stream sends an empty line when it has nothing, and a webhook an empty list.
    if (itemsOf(document).empty()) {
      onStreamSettled();
      batch.add(kUnstamped, Heartbeat{});
      return batch;
    }
    batch.shows_life = false;
    for (const Value& event : itemsOf(document)) {
      if (isOurs(event, batch)) decodeEvent(event, batch);
    }
    return batch;
  }

  /// History that is replayed has been taken before, or is from before the agent started. Nothing
  /// tells how old it is, so it would pass for fresh reads.
  void onStreamStart(DeviceTime device_now) override {
    history_until_ =
        newest_ != kUnstamped || device_now == kUnstamped ? newest_ : device_now - kDateSlack;
    const bool was_set_back = device_now != kUnstamped && device_now + kDateSlack < newest_;
    if (was_set_back) history_until_ = kUnstamped;
  }
  void onStreamSettled() override { history_until_ = kUnstamped; }

 private:
  /// The will topic carries plain text, which counts even when retained.
  static bool decodePresence(std::string_view text, Batch& batch) {
    const bool connected = text == "connected";
    if (!connected && text != "connection lost" && text != "disconnected") return false;
    batch.shows_life = false;
    batch.add(kUnstamped, Blindness{connected ? "" : "it has left the broker"});
    return true;
  }

  bool isOurs(const Value& event, Batch& batch) {
    const std::string_view hostname = textOf(memberOf(event, "hostname"));
    if (!hostname_.empty() && !equalsIgnoringCase(hostname, hostname_)) {
      batch.drop("other_reader", hostname.empty() ? "ignored an event without a hostname" : "");
      return false;
    }
    if (!hostname.empty() && !batch.shows_life)
      batch.add(kUnstamped, Fact{"Hostname", quote(hostname)});
    batch.shows_life = true;
    return true;
  }

  bool isHistory(DeviceTime queued) {
    if (queued == kUnstamped) return false;
    if (history_until_ != kUnstamped && queued <= history_until_ &&
        queued > history_until_ - kOldestHistory) {
      return true;
    }
    onStreamSettled();
    newest_ = queued;
    return false;
  }

  void decodeEvent(const Value& event, Batch& batch) {
    const DeviceTime queued = stampOf(memberOf(event, "timestamp"));
    if (isHistory(queued)) return batch.drop("history");
    for (const auto& [name, body] : membersOf(event)) {
      if (!name.ends_with("Event") || body.kind() != Kind::kObject) continue;
      if (name == "tagInventoryEvent") return decodeTag(body, queued, batch);
      return decodeNotice(name, body, queued, batch);
    }
    batch.drop("malformed", memberOf(event, "tag_reads").isNull()
                                ? "dropped something that is no Impinj event"
                                : "this is SmartReader's JSON; map it with the json driver");
  }

  void decodeTag(const Value& tag, DeviceTime queued, Batch& batch) {
    auto epc = epcOfHex(hexOf(tag, "epc"));
    if (!epc) return batch.drop("malformed", "dropped a read without a valid epc or epcHex");
    const auto antenna = antennaOf(memberOf(tag, "antennaPort"), warned_of_antenna_, batch);
    if (!antenna) return;
    const auto centi_dbm = numberOf(memberOf(tag, "peakRssiCdbm"));
    const DeviceTime seen = stampOf(memberOf(tag, "lastSeenTime"));
    batch.add(seen != kUnstamped ? seen : queued,
              Read{.epc = std::move(*epc),
                   .tid = tidOfHex(hexOf(tag, "tid")),
                   .antenna = *antenna,
                   .centi_dbm = centi_dbm ? centiDbmOf(*centi_dbm / 100) : std::nullopt,
                   .centi_degrees = centiDegreesOf(numberOf(memberOf(tag, "phaseAngle"))),
                   .pc = pcOfHex(hexOf(tag, "pc")),
                   .frequency_khz = frequencyOf(numberOf(memberOf(tag, "frequency"))).value_or(0)});
  }

  /// Other kinds, such as antennaActivationEvent, only show life.
  static void decodeNotice(std::string_view name, const Value& body, DeviceTime stamp,
                           Batch& batch) {
    const auto refuse = [&] { batch.drop("malformed", fmt::format("dropped a faulty {}", name)); };
    if (name == "gpiTransitionEvent") {
      const auto port = smallNumberOf(memberOf(body, "gpi"));
      const std::string_view transition = textOf(memberOf(body, "transition"));
      if (!port || (transition != "low-to-high" && transition != "high-to-low")) return refuse();
      batch.add(stamp, InputLevel{*port, transition == "low-to-high"});
    } else if (name == "antennaConnectedEvent" || name == "antennaDisconnectedEvent") {
      const auto antenna = smallNumberOf(memberOf(body, "antennaPort"));
      if (!antenna) return refuse();
      batch.add(stamp, AntennaState{*antenna, name == "antennaConnectedEvent"});
    } else if (name == "inventoryStatusEvent") {
      std::string_view status = textOf(memberOf(body, "inventoryStatus"));
      if (status.empty()) status = textOf(memberOf(body, "status"));
      // "armed" waits for a trigger, as it was told to.
      batch.add(stamp, Blindness{status == "idle" ? "no inventory preset is running" : ""});
    } else if (name == "overflowEvent") {
      const double purged = numberOf(memberOf(body, "eventsPurged")).value_or(1);
      // Its stamp may be later than those of the events that follow it.
      batch.add(kUnstamped, Loss{static_cast<std::uint64_t>(std::clamp(purged, 1.0, 1e12))});
    } else {
      batch.add(stamp, SignOfLife{});
    }
  }

  std::string hostname_;
  bool warned_of_antenna_ = false;
  DeviceTime newest_ = kUnstamped;
  DeviceTime history_until_ = kUnstamped;
};

}  // namespace

std::unique_ptr<messages::Decoder> makeImpinjDecoder(const Setting& table) {
  return std::make_unique<ImpinjDecoder>(table);
}

std::unique_ptr<Driver> makeImpinjDriver(const Setting& table, ReaderId id, Counters& counters) {
  static constexpr std::array<std::string_view, 1> kKeys{"hostname"};
  return messages::makeMessageDriver({.keys = kKeys,
                                      .timeout = 90s,
                                      .stream_path = "/api/v1/data/stream",
                                      .stream_has_heartbeats = true,
                                      .make_decoder = makeImpinjDecoder},
                                     table, id, counters);
}

}  // namespace edge::readers::impinj
