#include "net/mqtt_connection.h"

#include <fmt/core.h>
#include <mqtt/async_client.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <utility>

#include "core/error.h"

namespace edge::net {
namespace {

using Verdict = MqttConnection::Answer::Verdict;

constexpr int kAtMostOnce = 0;
constexpr int kAtLeastOnce = 1;
constexpr std::chrono::seconds kConnectTimeout{10};
constexpr std::chrono::milliseconds kDisconnectTimeout{500};
/// The protocol's own limits, which hold when a broker states none.
constexpr std::size_t kMostUnanswered = 65'535;
constexpr std::size_t kLargestPacket = 268'435'455;
/// A PUBLISH's type and length, topic length, packet id and empty property list.
constexpr std::size_t kPublishOverhead = 5 + 2 + 2 + 1;
/// Reason codes from here up are failures.
constexpr int kFirstFailureCode = 0x80;

/// Paho starts its threads with a process's first client and stops them with the last, and the two
/// must not overlap.
std::mutex& pahoLifecycle() {
  static std::mutex mutex;
  return mutex;
}

std::string describeReason(int code) {
  const char* name = MQTTReasonCode_toString(static_cast<MQTTReasonCodes>(code));
  return fmt::format("{} (MQTT reason {})", name != nullptr ? name : "Unknown", code);
}

Verdict verdictOf(int code) {
  switch (code) {
    case MQTTREASONCODE_PACKET_TOO_LARGE:
      return Verdict::kTooLarge;
    case MQTTREASONCODE_IMPLEMENTATION_SPECIFIC_ERROR:
    case MQTTREASONCODE_NOT_AUTHORIZED:
    case MQTTREASONCODE_TOPIC_NAME_INVALID:
    case MQTTREASONCODE_PAYLOAD_FORMAT_INVALID:
      return Verdict::kRefused;
    default:
      return Verdict::kTryLater;
  }
}

/// Whether a DISCONNECT with this code can only be about a publication.
bool blamesPublication(int code) {
  return code == MQTTREASONCODE_PACKET_TOO_LARGE || code == MQTTREASONCODE_TOPIC_NAME_INVALID ||
         code == MQTTREASONCODE_PAYLOAD_FORMAT_INVALID;
}

std::size_t numberOr(const mqtt::properties& properties, MQTTPropertyCodes code,
                     std::size_t absent) {
  MQTTProperties all = properties.c_struct();
  if (MQTTProperties_hasProperty(&all, code) == 0) return absent;
  return static_cast<std::uint32_t>(MQTTProperties_getNumericValue(&all, code));
}

mqtt::connect_options connectOptions(const MqttBroker& broker,
                                     const MqttConnection::Publication& will) {
  mqtt::connect_options options;
  options.set_mqtt_version(MQTTVERSION_5);
  options.set_clean_start(true);
  options.set_keep_alive_interval(broker.keepalive);
  options.set_connect_timeout(kConnectTimeout);
  options.set_max_inflight(kMostUnanswered);
  options.set_will(mqtt::will_options(will.topic, will.payload, kAtLeastOnce, will.retained));
  if (!broker.username.empty()) options.set_user_name(broker.username);
  if (const std::string password = broker.password(); !password.empty()) {
    options.set_password(password);
  }
  if (broker.tls) {
    mqtt::ssl_options tls;
    tls.set_enable_server_cert_auth(true);
    // Without this Paho accepts a trusted certificate for any host.
    tls.set_verify(true);
    tls.set_trust_store(broker.ca_file.string());
    tls.set_key_store(broker.cert_file.string());
    tls.set_private_key(broker.key_file.string());
    options.set_ssl(tls);
  }
  return options;
}

}  // namespace

/// Paho calls back while it holds a lock that all its functions take. So the callbacks only take
/// notes, and `mutex_` is never held across a call into Paho.
class MqttConnection::Client : public mqtt::iaction_listener {
 public:
  Client(const MqttBroker& broker, const Publication& will, std::function<void()> wake)
      : tls_(broker.tls), will_(will), wake_(std::move(wake)) {
    const mqtt::connect_options options = connectOptions(broker, will);
    const std::lock_guard lifecycle(pahoLifecycle());
    auto paho = std::make_unique<mqtt::async_client>(
        fmt::format("{}://{}", broker.tls ? "ssl" : "tcp", broker.address), broker.client_id,
        mqtt::create_options(MQTTVERSION_5, kMostUnanswered), nullptr);
    paho->set_connection_lost_handler([this](const std::string&) { end("connection lost"); });
    paho->set_disconnected_handler(
        [this](const mqtt::properties&, mqtt::ReasonCode code) { onDisconnect(code); });
    paho->connect(options, nullptr, *this);
    paho_ = std::move(paho);
  }

  ~Client() override {
    if (paho_->is_connected()) disconnect();
    const std::lock_guard lifecycle(pahoLifecycle());
    paho_.reset();
  }

  void publish(Ticket ticket, Publication publication) {
    std::unique_lock lock(mutex_);
    Ticket& context = unanswered_.emplace_back(ticket);
    lock.unlock();
    try {
      paho_->publish(
          mqtt::make_message(std::move(publication.topic), std::move(publication.payload),
                             kAtLeastOnce, publication.retained),
          &context, *this);
    } catch (const mqtt::exception& error) {
      end(fmt::format("cannot publish: {}", error.get_error_str()));
    }
  }

  News poll() {
    const std::lock_guard lock(mutex_);
    return {news_.limits, std::exchange(news_.answers, {}), news_.ended};
  }

  void withdrawWill() { will_.reset(); }

 private:
  void on_success(const mqtt::token& token) override {
    if (token.get_type() == mqtt::token::Type::CONNECT) {
      onConnect(token.get_connect_response().get_properties());
    } else {
      answer(token.get_user_context(), Verdict::kAccepted, "");
    }
  }

  void on_failure(const mqtt::token& token) override {
    // A refused CONNECT has its reason in the return code; a refused PUBLISH has 0 there.
    const int code = token.get_return_code();
    if (token.get_type() == mqtt::token::Type::CONNECT) {
      end(describeFailedConnect(code));
    } else if (const int reason = token.get_reason_code();
               code == 0 && reason >= kFirstFailureCode) {
      answer(token.get_user_context(), verdictOf(reason), describeReason(reason));
    } else {
      end("connection lost");
    }
  }

  std::string describeFailedConnect(int code) const {
    if (code >= kFirstFailureCode) return "the broker refused us: " + describeReason(code);
    if (code > 0) return "the broker does not speak MQTT 5";
    // Paho tells these causes apart only in its trace.
    return tls_ ? "no answer, or TLS failed: the broker's certificate must be trusted, in date and "
                  "for this host name, and the broker must accept ours"
                : "cannot connect, or no answer in MQTT 5";
  }

  void onConnect(const mqtt::properties& granted) {
    if (numberOr(granted, MQTTPROPERTY_CODE_MAXIMUM_QOS, kAtLeastOnce) < kAtLeastOnce) {
      end("the broker does not allow QoS 1");
      return;
    }
    const std::size_t packet =
        std::clamp(numberOr(granted, MQTTPROPERTY_CODE_MAXIMUM_PACKET_SIZE, kLargestPacket),
                   kPublishOverhead, kLargestPacket);
    const Limits limits{numberOr(granted, MQTTPROPERTY_CODE_RECEIVE_MAXIMUM, kMostUnanswered),
                        packet - kPublishOverhead};
    note([&] { news_.limits = limits; });
  }

  void onDisconnect(int code) {
    note([&] {
      // A broker answers in order, so the publication it hung up on is the oldest unanswered.
      if (blamesPublication(code) && !unanswered_.empty()) {
        news_.answers.push_back({unanswered_.front(), verdictOf(code), describeReason(code)});
      }
      if (!news_.ended) news_.ended = "the broker hung up: " + describeReason(code);
    });
  }

  void answer(const void* context, Verdict verdict, std::string reason) {
    note([&] {
      const auto found = std::ranges::find_if(
          unanswered_, [context](const Ticket& ticket) { return &ticket == context; });
      if (found == unanswered_.end()) return;
      news_.answers.push_back({*found, verdict, std::move(reason)});
      unanswered_.erase(found);
    });
  }

  void end(std::string why) {
    note([&] {
      if (!news_.ended) news_.ended = std::move(why);
    });
  }

  template <typename Change>
  void note(const Change& change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    wake_();
  }

  /// Paho 1.2 cannot ask a broker to publish the will: its every DISCONNECT withdraws it. QoS 0
  /// needs no place in a window that may be full.
  void disconnect() {
    try {
      if (will_) {
        paho_->publish(will_->topic, will_->payload, kAtMostOnce, will_->retained)
            ->wait_for(kDisconnectTimeout);
      }
      paho_->disconnect()->wait_for(kDisconnectTimeout);
    } catch (const mqtt::exception&) {
      end("connection lost");
    }
  }

  bool tls_;
  std::optional<Publication> will_;
  std::function<void()> wake_;
  std::mutex mutex_;
  News news_;
  /// Oldest first. Paho carries the address of each, since a pointer is too small for a Ticket.
  std::list<Ticket> unanswered_;
  std::unique_ptr<mqtt::async_client> paho_;
};

MqttConnection::MqttConnection(const MqttBroker& broker, const Publication& will,
                               std::function<void()> wake) {
  try {
    client_ = std::make_unique<Client>(broker, will, std::move(wake));
  } catch (const mqtt::exception& error) {
    throw Error(error.what());
  }
}

MqttConnection::~MqttConnection() = default;

void MqttConnection::publish(Ticket ticket, Publication publication) {
  client_->publish(ticket, std::move(publication));
}

MqttConnection::News MqttConnection::poll() { return client_->poll(); }

void MqttConnection::withdrawWill() { client_->withdrawWill(); }

void MqttConnection::ignoreWebProxies() {
  ::unsetenv("http_proxy");
  ::unsetenv("https_proxy");
}

}  // namespace edge::net
