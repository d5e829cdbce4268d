#include "edge-agent/pipeline/publisher.h"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/recording/format.h"

namespace edge {
namespace {

/// The namespace of our version 5 UUIDs. It is arbitrary, but must never change.
constexpr boost::uuids::uuid kIdNamespace{{0x6B, 0x1F, 0x0C, 0x52, 0x93, 0xD7, 0x4E, 0x3A, 0xA4,
                                           0x68, 0x2D, 0xE9, 0x71, 0x05, 0xBC, 0x8F}};

}  // namespace

Publisher::Publisher(Origin origin, const Calendar& calendar, Results& results, Counters& counters)
    : origin_(std::move(origin)),
      calendar_(calendar),
      results_(results),
      epcis_events_(counters["pipeline.epcis_events"]),
      alerts_(counters["pipeline.alerts"]),
      forwarded_(counters["pipeline.forwarded"]),
      invalid_(counters["pipeline.invalid_events"]) {}

std::string Publisher::nextId() {
  const std::string name = fmt::format("{}/{}/{}", origin_.agent_id, origin_.run_id, ++ids_issued_);
  return "urn:uuid:" + to_string(boost::uuids::name_generator_sha1(kIdNamespace)(name));
}

void Publisher::publish(Time time, Message message) {
  if (!message.fault.empty()) {
    invalid_.add();
  } else if (message.type == Message::Type::kEpcis) {
    epcis_events_.add();
  } else {
    (message.type == Message::Type::kAlert ? alerts_ : forwarded_).add();
  }
  results_.onMessage(calendar_.toUtc(time), std::move(message));
}

void Publisher::forward(const Event& event, const Schema& schema) {
  if (muted_) return;
  Json line = recording::eventJson(event, schema, calendar_);
  line["agent"] = origin_.agent_id;
  line["run"] = origin_.run_id;
  line["seq"] = ++forward_sequence_;
  publish(event.time, {Message::Type::kStream, schema.name, dumpJson(line)});
}

}  // namespace edge
