#include "readers/messages/message_driver.h"

#include <array>
#include <utility>

#include "core/clock.h"
#include "core/text.h"
#include "net/mqtt_broker.h"
#include "net/tls_settings.h"
#include "readers/messages/credentials.h"
#include "readers/messages/mqtt_source.h"
#include "readers/messages/stream_source.h"
#include "readers/messages/webhook_source.h"
#include "readers/pause.h"

namespace edge::readers::messages {
namespace {

class MessageDriver final : public Driver {
 public:
  MessageDriver(std::unique_ptr<Source> source, std::unique_ptr<Decoder> decoder, Patience patience,
                const std::string& name, ReaderId id, Counters& counters)
      : source_(std::move(source)),
        reporter_(name, id, counters),
        session_(std::move(decoder), patience, reporter_, counters) {}

  void checkStreams(const Catalog& catalog) const override {
    session_.decoder().checkStreams(catalog);
  }

  std::vector<Claim> claims() const override { return source_->claims(); }
  void beGuest() override { source_->beGuest(); }

  void run(const ReportSink& sink, std::stop_token stop) override {
    const Source::Deliver deliver = [&] {
      const Time now = currentTime();
      session_.tick(now);
      if (std::optional<Report> report = reporter_.take(now)) sink(std::move(*report));
    };
    Backoff backoff = reconnectionBackoff();
    while (!stop.stop_requested()) {
      const Time began = currentTime();
      try {
        source_->serve(session_, deliver, stop);
      } catch (const std::runtime_error& error) {
        if (!stop.stop_requested()) session_.onLinkDown(currentTime(), error.what());
      }
      deliver();
      pause(backoff.after(currentTime() - began), stop);
    }
  }

  std::vector<Fact> describe() const override {
    std::vector<Fact> facts = session_.describe();
    facts.insert(facts.begin(), {"Source", source_->where()});
    return facts;
  }

 private:
  std::unique_ptr<Source> source_;
  Reporter reporter_;
  Session session_;
};

Patience readPatience(const Setting& table, Patience patience) {
  if (const auto given = table["timeout"]) {
    patience.timeout = given.duration(100ms, 24h);
    patience.expects_heartbeats = true;
  }
  if (const auto given = table["idle_after"]) {
    if (patience.expects_heartbeats) given.fail("is only for a device without heartbeats");
    patience.idle_after = given.duration(100ms, 24h);
  }
  return patience;
}

}  // namespace

bool usesMqtt(const Setting& table) {
  return table["url"] && !lowerCase(table["url"].text()).starts_with("http");
}

std::unique_ptr<Driver> makeMessageDriver(const Family& family, const Setting& table, ReaderId id,
                                          Counters& counters) {
  static constexpr std::array<std::string_view, 3> kCommon{"driver", "timeout", "idle_after"};
  const bool streams = table["url"] && !usesMqtt(table);
  const Patience patience = readPatience(
      table,
      {.timeout = family.timeout, .expects_heartbeats = streams && family.stream_has_heartbeats});

  std::unique_ptr<Source> source;
  if (table["listen"]) {
    if (table["url"]) table["url"].fail("give either url or listen");
    table.allowOnly({"listen", "path", "peer"},
                    {kCommon, family.keys, Credentials::kKeys, net::TlsSettings::kServerKeys});
    source = makeWebhookSource(table);
  } else if (streams) {
    if (family.stream_path.empty()) {
      table["url"].fail("this device has no HTTP stream; give an mqtt:// url, or listen");
    }
    table.allowOnly({"url"},
                    {kCommon, family.keys, Credentials::kKeys, net::TlsSettings::kClientKeys});
    source = makeStreamSource(table, family.stream_path,
                              patience.expects_heartbeats ? patience.timeout : Duration());
  } else if (table["url"]) {
    table.allowOnly({"topics", "session_expiry"}, {kCommon, family.keys, net::MqttBroker::kKeys});
    source = makeMqttSource(table);
  } else {
    table.fail("needs a url to connect to, or listen for a webhook");
  }
  return std::make_unique<MessageDriver>(std::move(source), family.make_decoder(table), patience,
                                         table.name(), id, counters);
}

}  // namespace edge::readers::messages
