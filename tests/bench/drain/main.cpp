// The two halves of the outage benchmark that need C++:
//   outbox-drain fill DATA_DIR COUNT epcis|alert   queues messages, and prints their bytes
//   outbox-drain bare PORT COUNT BYTES             publishes from memory, and prints the seconds

#include <fmt/core.h>
#include <mqtt/async_client.h>

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "core/clock.h"
#include "store/store.h"

namespace {

using edge::Message;

/// Mosquitto's Receive Maximum. Paho is slower with more.
constexpr std::size_t kWindow = 20;

Message numbered(std::int64_t number, Message::Type type) {
  return {type, "shipped",
          fmt::format(R"({{"eventID":"urn:uuid:00000000-0000-5000-8000-{0:012}",)"
                      R"("type":"ObjectEvent","eventTime":"2026-03-02T08:15:01.250Z",)"
                      R"("eventTimeZoneOffset":"+01:00","action":"OBSERVE","bizStep":"shipping",)"
                      R"("epcList":["urn:epc:id:sgtin:0614141.812345.{0}"],)"
                      R"("readPoint":{{"id":"urn:epc:id:sgln:0614141.00777.1"}}}})",
                      number)};
}

void fill(const std::string& data_dir, std::int64_t count, Message::Type type) {
  edge::Counters counters;
  edge::store::Store store({{data_dir}, "bench", std::vector<std::string>{"broker"}}, counters);
  std::size_t bytes = 0;
  for (std::int64_t number = 0; number < count;) {
    edge::store::Commit commit;
    std::vector<Message>& messages = commit.batches.emplace_back().messages;
    while (number < count && messages.size() < 10'000) {
      messages.push_back(numbered(number++, type));
      bytes += messages.back().body.size();
    }
    store.commit(commit, edge::currentTime());
  }
  fmt::print("{}\n", bytes);
}

void publishBare(const std::string& port, std::int64_t count, std::size_t bytes) {
  mqtt::async_client client("tcp://127.0.0.1:" + port, "bare", mqtt::create_options(MQTTVERSION_5));
  mqtt::connect_options options;
  options.set_mqtt_version(MQTTVERSION_5);
  options.set_clean_start(true);
  client.connect(options)->wait();
  const std::string payload(bytes, 'x');
  const auto start = std::chrono::steady_clock::now();
  std::deque<mqtt::delivery_token_ptr> unanswered;
  for (std::int64_t sent = 0; sent < count; ++sent) {
    if (unanswered.size() == kWindow) {
      unanswered.front()->wait();
      unanswered.pop_front();
    }
    unanswered.push_back(client.publish("edge/bench/bare", payload, 1, false));
  }
  for (const auto& token : unanswered) token->wait();
  fmt::print("{}\n",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  client.disconnect()->wait();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::int64_t count = std::stoll(words.at(2));
  if (words.at(0) == "fill") {
    fill(words.at(1), count,
         words.at(3) == "epcis" ? Message::Type::kEpcis : Message::Type::kAlert);
  } else {
    publishBare(words.at(1), count, std::stoul(words.at(3)));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
