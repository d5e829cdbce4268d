#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/clock.h"
#include "edge-agent/api/bodies.h"
#include "edge-agent/api/parts.h"
#include "edge-agent/api/stream_feed.h"

namespace edge::api {
namespace {

/// Each holds a connection for good, and the other routes need some.
constexpr std::size_t kMostViewers = 16;
constexpr std::size_t kMostPatterns = 64;
constexpr std::size_t kLongestPattern = 128;
/// A viewer looks for news by itself, so that the pipeline never has to wake a thread.
constexpr Duration kViewerPause = 50ms;
/// Keeps proxies from closing a quiet stream, and shows when the client has gone.
constexpr Duration kKeepAlive = 15s;

std::vector<std::string> followableNames(const Catalog& catalog) {
  std::vector<std::string> names = catalog.names();
  names.insert(names.end(), kPublishedStreams.begin(), kPublishedStreams.end());
  return names;
}

Viewer::Wish wishOf(const Request& request) {
  const std::string given = request.text("streams").value_or("");
  Viewer::Wish wish{.patterns = absl::StrSplit(given, absl::ByAnyChar(", "), absl::SkipEmpty())};
  if (wish.patterns.empty() || wish.patterns.size() > kMostPatterns ||
      std::ranges::any_of(wish.patterns,
                          [](const auto& it) { return it.size() > kLongestPattern; })) {
    throw Error(
        fmt::format("streams: name 1 to {} streams, as in ?streams=pass,alert", kMostPatterns));
  }
  if (const auto tag = request.text("epc")) wish.tag = Epc::parse(*tag);
  return wish;
}

/// A pattern may wait for a rule that is yet to be added, but a plain name is likely a slip.
void checkStreamsExist(const Viewer::Wish& wish, const std::vector<std::string>& names) {
  for (const std::string& pattern : wish.patterns) {
    const Viewer only_this({.patterns = {pattern}});
    if (pattern.find('*') != std::string::npos ||
        std::ranges::any_of(names, [&](const auto& name) { return only_this.wants(name); })) {
      continue;
    }
    throw Refusal(
        404, fmt::format("there is no stream {}{}", quote(pattern), didYouMean(pattern, names)));
  }
}

void sendEvents(Viewer& viewer, Counter& dropped, net::HttpStream& client) {
  std::string bytes = ": following\n\n";
  Time last_sent = currentTime();
  while (client.write(bytes) && client.staysOpenFor(kViewerPause)) {
    if (!bytes.empty()) last_sent = currentTime();
    bytes = currentTime() - last_sent >= kKeepAlive ? ":\n\n" : "";
    const Viewer::Lines news = viewer.take();
    for (const std::string& line : news.lines) bytes += net::serverSentEvent("", line);
    if (news.dropped == 0) continue;
    dropped.add(news.dropped);
    bytes += net::serverSentEvent("dropped", fmt::format(R"({{"count":{}}})", news.dropped));
  }
}

class StreamRoutes final : public Extension {
 public:
  explicit StreamRoutes(Control& agent)
      : agent_(agent), missed_(agent.counters()["http.missed_lines"]) {}

  std::vector<Route> routes() override {
    return {{"GET", "/api/v1/streams", Access::kRead, [this](const Request&) { return list(); }},
            {"GET", "/api/v1/events", Access::kRead, std::bind_front(&StreamRoutes::follow, this)}};
  }

  Observer* observer() override { return &feed_; }

 private:
  net::HttpResponse list() {
    Json streams = Json::array();
    agent_.inspect([&](const Pipeline& pipeline) {
      const Catalog& catalog = pipeline.catalog();
      const std::vector<std::string> rules = pipeline.engine().ruleNames();
      for (std::size_t index = 0; index < catalog.size(); ++index) {
        const auto stream = static_cast<StreamId>(index);
        const Schema& schema = catalog[stream];
        if (catalog.find(schema.name) != stream) continue;
        const char* kind = std::ranges::count(rules, schema.name) > 0 ? "rule" : "declared";
        streams.push_back({{"name", schema.name},
                           {"kind", catalog.isBuiltIn(stream) ? "built-in" : kind},
                           {"fields", fieldsJson(schema)}});
      }
      for (const std::string_view name : kPublishedStreams) {
        if (catalog.find(name)) continue;
        streams.push_back({{"name", name}, {"kind", "published"}, {"fields", Json::array()}});
      }
    });
    return jsonResponse({{"streams", std::move(streams)}});
  }

  net::HttpResponse follow(const Request& request) {
    const Viewer::Wish wish = wishOf(request);
    const auto viewer = std::make_shared<Viewer>(wish);
    agent_.inspect([&](const Pipeline& pipeline) {
      checkStreamsExist(wish, followableNames(pipeline.catalog()));
      if (feed_.countViewers() >= kMostViewers) {
        throw Refusal(429, fmt::format("{} clients are following streams already", kMostViewers));
      }
      feed_.add(viewer);
    });
    return {.headers = {{"Content-Type", "text/event-stream"}, {"X-Accel-Buffering", "no"}},
            .stream = [this, viewer](net::HttpStream& client) {
              sendEvents(*viewer, missed_, client);
            }};
  }

  Control& agent_;
  Counter& missed_;
  StreamFeed feed_;
};

}  // namespace

std::unique_ptr<Extension> makeStreamRoutes(Control& agent) {
  return std::make_unique<StreamRoutes>(agent);
}

}  // namespace edge::api
