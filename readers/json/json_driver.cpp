#include "readers/json/json_driver.h"

#include <array>

#include "readers/json/mapping.h"
#include "readers/messages/document.h"
#include "readers/messages/message_driver.h"

namespace edge::readers::json {
namespace {

using messages::Batch;

/// A list of objects is a batch of messages. Any other list is one message, whose values have
/// their places, as in `["E200...", 1, -54]`.
std::span<const Value> messagesOf(const Value& document) {
  const bool is_batch = document.kind() == Kind::kList &&
                        (document.list().empty() || document.list()[0].kind() == Kind::kObject ||
                         document.list()[0].kind() == Kind::kList);
  return is_batch ? document.list() : std::span(&document, 1);
}

class JsonDecoder final : public messages::Decoder {
 public:
  explicit JsonDecoder(const Setting& table) : from_webhook_(table["listen"]) {
    for (const Setting& map : table["map"].items()) {
      mappings_.emplace_back(map, messages::usesMqtt(table));
    }
    if (mappings_.empty()) table.fail("needs at least one map");
  }

  Batch decode(const messages::Payload& payload) override {
    if (payload.retained) return messages::retainedBatch();
    Batch batch{.clock = std::string(payload.topic)};
    if (payload.text.empty()) return batch;
    const Value document = messages::parseDocument(payload.text);
    for (const Value& message : messagesOf(document)) {
      bool matched = false;
      for (const Mapping& mapping : mappings_)
        matched |= mapping.apply(message, payload.topic, batch);
      if (!matched) batch.drop("unmatched");
    }
    // A program that posts can be told that nothing of it was any use.
    if (from_webhook_ && batch.reads.empty() && batch.events.empty()) {
      for (const Batch::Dropped& dropped : batch.dropped) {
        if (!dropped.why.empty()) throw Error(dropped.why);
      }
    }
    return batch;
  }

  void checkStreams(const Catalog& catalog) const override {
    for (const Mapping& mapping : mappings_) mapping.check(catalog);
  }

 private:
  bool from_webhook_;
  std::vector<Mapping> mappings_;
};

}  // namespace

std::unique_ptr<messages::Decoder> makeJsonDecoder(const Setting& table) {
  return std::make_unique<JsonDecoder>(table);
}

std::unique_ptr<Driver> makeJsonDriver(const Setting& table, ReaderId id, Counters& counters) {
  static constexpr std::array<std::string_view, 1> kKeys{"map"};
  return messages::makeMessageDriver(
      {.keys = kKeys, .stream_path = "/", .make_decoder = makeJsonDecoder}, table, id, counters);
}

}  // namespace edge::readers::json
