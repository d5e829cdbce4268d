#include "readers/messages/stream_source.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include "core/clock.h"
#include "net/http_client.h"
#include "readers/messages/credentials.h"
#include "readers/messages/document.h"

namespace edge::readers::messages {
namespace {

constexpr Duration kTimeToAnswer = 10s;
/// By now a device has replayed its history, if it keeps one.
constexpr Duration kTimeToReplay = 10s;

DeviceTime dateOf(const net::HttpHeaders& headers) {
  absl::Time time;
  const std::string date(headers.find("Date").value_or(""));
  if (!absl::ParseTime("%a, %d %b %E4Y %H:%M:%S GMT", date, &time, nullptr)) return kUnstamped;
  return deviceMicroseconds(static_cast<std::uint64_t>(absl::ToUnixMicros(time)));
}

/// Gives a session the lines of a stream, however it was cut into pieces.
class LineFeeder {
 public:
  explicit LineFeeder(Session& session) : session_(session) {}

  void feed(std::string_view piece, Time now) {
    while (!piece.empty()) {
      const std::size_t end = piece.find('\n');
      if (!skipping_) line_ += piece.substr(0, end);
      if (line_.size() > kMostBytes) {
        session_.drop(now, "too_large", 1,
                      fmt::format("refused a line of more than {} bytes", kMostBytes));
        line_.clear();
        skipping_ = true;
      }
      if (end == std::string_view::npos) return;
      if (line_.ends_with('\r')) line_.pop_back();
      if (!skipping_) session_.receive({line_}, now);
      line_.clear();
      skipping_ = false;
      piece.remove_prefix(end + 1);
    }
  }

 private:
  Session& session_;
  std::string line_;
  bool skipping_ = false;
};

class StreamSource final : public Source {
 public:
  StreamSource(const Setting& table, std::string_view default_path, Duration timeout)
      : url_(table["url"].parsedBy(net::HttpUrl::parse)),
        tls_(net::TlsSettings::forClient(table, url_.tls, "a url that starts with https://")),
        credentials_(Credentials::from(table)),
        timeout_(timeout) {
    if (url_.target == "/") url_.target = default_path;
  }

  /// Without the query, which may hold a key.
  std::string where() const override {
    const std::string text = url_.text();
    return text.substr(0, text.find('?'));
  }

  void serve(Session& session, const Deliver& deliver, const std::stop_token& stop) override {
    net::HttpClient client(tls_.value_or(net::TlsSettings()));
    try {
      session.decoder().onStreamStart(dateOf(open(client, stop).headers));
      session.onLinkUp(currentTime());
      follow(client, session, deliver, stop);
    } catch (const net::HttpError& error) {
      throw Error(fmt::format("{}: {}", where(), error.what()));
    }
  }

 private:
  net::HttpClient::Response open(net::HttpClient& client, const std::stop_token& stop) const {
    net::HttpClient::Request request{.url = url_};
    if (credentials_) request.headers.add("Authorization", credentials_->authorization());
    auto response = client.open(request, currentTime() + kTimeToAnswer, stop);
    if (response.status == 200) return response;
    const char* hint = response.status == 401       ? "; check the user name and password"
                       : response.status / 100 == 3 ? ", a redirect; it may want https://"
                                                    : "";
    throw net::HttpError(fmt::format("it answered {}{}", response.status, hint));
  }

  void follow(net::HttpClient& client, Session& session, const Deliver& deliver,
              const std::stop_token& stop) const {
    LineFeeder lines(session);
    const Time opened = currentTime();
    Time heard = opened;
    while (!stop.stop_requested()) {
      const auto piece = client.readBody(currentTime() + kTick, stop);
      if (!piece) throw net::HttpError("the stream ended");
      const Time now = currentTime();
      if (now - opened > kTimeToReplay) session.decoder().onStreamSettled();
      if (!piece->empty()) heard = now;
      if (timeout_ != Duration() && now - heard >= timeout_) {
        throw net::HttpError(fmt::format("silent for {}", formatDuration(timeout_)));
      }
      lines.feed(*piece, now);
      deliver();
    }
  }

  net::HttpUrl url_;
  std::optional<net::TlsSettings> tls_;
  std::optional<Credentials> credentials_;
  Duration timeout_;
};

}  // namespace

std::unique_ptr<Source> makeStreamSource(const Setting& table, std::string_view default_path,
                                         Duration timeout) {
  return std::make_unique<StreamSource>(table, default_path, timeout);
}

}  // namespace edge::readers::messages
