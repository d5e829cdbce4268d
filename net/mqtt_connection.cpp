#include "net/mqtt_connection.h"

#include <fmt/core.h>
#include <mqtt/async_client.h>

#include <algorithm>
#include <array>
#include <cctype>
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
constexpr std::size_t kLongestTopic = 65'535;
/// MQTT 3.1.1 has no way to state it. This is Mosquitto's default.
constexpr std::size_t kMostUnansweredIn311 = 20;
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

std::string describeRefusalIn311(int code) {
  constexpr std::array kCauses{"Unsupported protocol version", "Client identifier not valid",
                               "Server unavailable", "Bad user name or password", "Not authorized"};
  const auto index = static_cast<std::size_t>(code - 1);
  return fmt::format("{} (MQTT 3.1.1 code {})", index < kCauses.size() ? kCauses[index] : "Unknown",
                     code);
}

int pahoVersion(const MqttBroker& broker) {
  return broker.version == MqttBroker::Version::k5 ? MQTTVERSION_5 : MQTTVERSION_3_1_1;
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
                                     const MqttConnection::Options& wanted) {
  mqtt::connect_options options;
  options.set_mqtt_version(pahoVersion(broker));
  const auto expiry = static_cast<std::int32_t>(wanted.session_expiry.count());
  if (broker.version == MqttBroker::Version::k5) {
    options.set_clean_start(expiry == 0);
    options.set_properties({{mqtt::property::SESSION_EXPIRY_INTERVAL, expiry}});
  } else {
    options.set_clean_session(expiry == 0);
  }
  options.set_keep_alive_interval(broker.keepalive);
  options.set_connect_timeout(kConnectTimeout);
  options.set_max_inflight(kMostUnanswered);
  if (const auto& will = wanted.will) {
    options.set_will(mqtt::will_options(will->topic, will->payload, kAtLeastOnce, will->retained));
  }
  if (!broker.username.empty()) options.set_user_name(broker.username);
  if (broker.password) options.set_password(broker.password->read());
  if (broker.tls) {
    // Paho would only say that it failed, or ask for a key's passphrase on the terminal.
    broker.tls->checkFiles();
    mqtt::ssl_options tls;
    tls.set_enable_server_cert_auth(true);
    // Without this Paho accepts a trusted certificate for any host.
    tls.set_verify(true);
    tls.set_trust_store(broker.tls->ca_file.string());
    tls.set_key_store(broker.tls->cert_file.string());
    tls.set_private_key(broker.tls->key_file.string());
    options.set_ssl(tls);
  }
  return options;
}

}  // namespace

/// Paho calls back while it holds a lock that all its functions take. So the callbacks only take
/// notes, and `mutex_` is never held across a call into Paho.
class MqttConnection::Client : public mqtt::iaction_listener {
 public:
  Client(const MqttBroker& broker, Options options, std::function<void()> wake)
      : tls_(broker.tls.has_value()),
        version_(broker.version),
        options_(std::move(options)),
        wake_(std::move(wake)) {
    const std::lock_guard lifecycle(pahoLifecycle());
    auto paho = std::make_unique<mqtt::async_client>(
        fmt::format("{}://{}", broker.tls ? "ssl" : "tcp", broker.address), broker.client_id,
        mqtt::create_options(pahoVersion(broker), kMostUnanswered), nullptr);
    paho->set_connection_lost_handler([this](const std::string&) { end("connection lost"); });
    paho->set_disconnected_handler(
        [this](const mqtt::properties&, mqtt::ReasonCode code) { onDisconnect(code); });
    paho->set_message_callback(
        [this](const mqtt::const_message_ptr& message) { receive(*message); });
    // Only now: a first client resets Paho's heap, and properties made before it cannot be freed.
    paho->connect(connectOptions(broker, options_), nullptr, *this);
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
    std::unique_lock lock(mutex_);
    News news = std::exchange(
        news_, {.limits = news_.limits, .subscribed = news_.subscribed, .ended = news_.ended});
    inbox_bytes_ = 0;
    lock.unlock();
    if (news.limits && !std::exchange(subscriptions_sent_, true)) subscribe();
    return news;
  }

  void withdrawWill() { options_.will.reset(); }

 private:
  /// One by one, since Paho reports a refusal among several as a success.
  void subscribe() {
    try {
      for (std::string& filter : options_.subscriptions) {
        paho_->subscribe(filter, kAtLeastOnce, &filter, *this);
      }
    } catch (const mqtt::exception& error) {
      end(fmt::format("cannot subscribe: {}", error.get_error_str()));
    }
  }

  void onSubscribed(const mqtt::token& token, const std::string& refusal) {
    const auto& filter = *static_cast<const std::string*>(token.get_user_context());
    note([&] {
      if (!refusal.empty()) news_.refused_subscriptions.push_back({filter, refusal});
      news_.subscribed = ++subscriptions_answered_ == options_.subscriptions.size();
    });
  }

  void receive(const mqtt::message& message) {
    Received received{.topic = message.get_topic(),
                      .retained = message.is_retained(),
                      .too_large = message.get_payload().size() > options_.largest_payload};
    if (!received.too_large) received.payload = message.get_payload();
    note([&] {
      if (inbox_bytes_ >= options_.inbox_bytes) {
        ++news_.dropped;
        return;
      }
      inbox_bytes_ += sizeof received + received.topic.size() + received.payload.size();
      news_.received.push_back(std::move(received));
    });
  }

  void on_success(const mqtt::token& token) override {
    if (token.get_type() == mqtt::token::Type::CONNECT) {
      onConnect(token.get_connect_response().get_properties());
    } else if (token.get_type() == mqtt::token::Type::SUBSCRIBE) {
      onSubscribed(token, "");
    } else {
      answer(token.get_user_context(), Verdict::kAccepted, "");
    }
  }

  void on_failure(const mqtt::token& token) override {
    // A refused CONNECT has its reason in the return code; a refused PUBLISH has 0 there.
    const int code = token.get_return_code();
    const int reason = token.get_reason_code();
    const bool refused = code == 0 && reason >= kFirstFailureCode;
    if (token.get_type() == mqtt::token::Type::CONNECT) {
      end(describeFailedConnect(code));
    } else if (token.get_type() == mqtt::token::Type::SUBSCRIBE &&
               (refused || code >= kFirstFailureCode)) {
      onSubscribed(token, refused ? describeReason(reason) : "MQTT 3.1.1 gives no reason");
    } else if (refused) {
      answer(token.get_user_context(), verdictOf(reason), describeReason(reason));
    } else {
      end("connection lost");
    }
  }

  std::string describeFailedConnect(int code) const {
    if (code >= kFirstFailureCode) return "the broker refused us: " + describeReason(code);
    const bool old = version_ == MqttBroker::Version::k311;
    if (code > 0 && old) return "the broker refused us: " + describeRefusalIn311(code);
    if (code > 0) return R"(the broker does not speak MQTT 5: try mqtt_version = "3.1.1")";
    // Paho tells these causes apart only in its trace.
    if (tls_) {
      return "no answer, or TLS failed: the broker's certificate must be trusted, in date and "
             "for this host name, and the broker must accept ours";
    }
    return old ? "cannot connect, or no answer" : "cannot connect, or no answer in MQTT 5";
  }

  void onConnect(const mqtt::properties& granted) {
    if (numberOr(granted, MQTTPROPERTY_CODE_MAXIMUM_QOS, kAtLeastOnce) < kAtLeastOnce) {
      end("the broker does not allow QoS 1");
      return;
    }
    const std::size_t packet =
        std::clamp(numberOr(granted, MQTTPROPERTY_CODE_MAXIMUM_PACKET_SIZE, kLargestPacket),
                   kPublishOverhead, kLargestPacket);
    const std::size_t unstated =
        version_ == MqttBroker::Version::k5 ? kMostUnanswered : kMostUnansweredIn311;
    const Limits limits{numberOr(granted, MQTTPROPERTY_CODE_RECEIVE_MAXIMUM, unstated),
                        packet - kPublishOverhead};
    note([&] {
      news_.limits = limits;
      news_.subscribed = options_.subscriptions.empty();
    });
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
      if (const auto& will = options_.will) {
        paho_->publish(will->topic, will->payload, kAtMostOnce, will->retained)
            ->wait_for(kDisconnectTimeout);
      }
      paho_->disconnect()->wait_for(kDisconnectTimeout);
    } catch (const mqtt::exception&) {
      end("connection lost");
    }
  }

  bool tls_;
  MqttBroker::Version version_;
  Options options_;
  bool subscriptions_sent_ = false;
  std::function<void()> wake_;
  std::mutex mutex_;
  News news_;
  std::size_t inbox_bytes_ = 0;
  std::size_t subscriptions_answered_ = 0;
  /// Oldest first. Paho carries the address of each, since a pointer is too small for a Ticket.
  std::list<Ticket> unanswered_;
  std::unique_ptr<mqtt::async_client> paho_;
};

MqttConnection::MqttConnection(const MqttBroker& broker, Options options,
                               std::function<void()> wake) {
  try {
    client_ = std::make_unique<Client>(broker, std::move(options), std::move(wake));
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

bool MqttConnection::isTopicFilter(std::string_view filter) {
  for (std::size_t at = 0; at < filter.size(); ++at) {
    const bool starts_level = at == 0 || filter[at - 1] == '/';
    const bool last = at + 1 == filter.size();
    if (filter[at] == '#' && !(starts_level && last)) return false;
    if (filter[at] == '+' && !(starts_level && (last || filter[at + 1] == '/'))) return false;
    if (std::iscntrl(static_cast<unsigned char>(filter[at])) != 0) return false;
  }
  return !filter.empty() && filter.size() <= kLongestTopic;
}

void MqttConnection::ignoreWebProxies() {
  ::unsetenv("http_proxy");
  ::unsetenv("https_proxy");
}

}  // namespace edge::net
