#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "edge-agent/api/bodies.h"
#include "edge-agent/api/parts.h"
#include "edge-agent/history/query.h"
#include "rules/expression/small_values.h"
#include "rules/limits.h"
#include "rules/syntax/parser.h"

namespace edge::api {
namespace {

constexpr std::size_t kUsualRows = 1000;
constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kMostRowBytes = std::size_t{4} << 20;
constexpr std::size_t kLongestDraft = 16 << 10;
constexpr Duration kLongestQuery = 30s;

/// Any viewer may send a draft, so it gets no more memory than one usual rule.
void checkIsModest(const std::shared_ptr<const Source>& draft) {
  if (draft->text.size() > kLongestDraft) {
    throw Refusal(413, fmt::format("a draft has at most {} KiB; edge-agent query allows more",
                                   kLongestDraft >> 10));
  }
  rules::syntax::Script script;
  rules::syntax::addDraft(draft, script);
  if (script.rules.size() > 1) throw Error(script.rules[1].name.where, "try one rule at a time");
  if (script.rules.front().memory > rules::kDefaultRuleMemory) {
    throw Error(script.rules.front().name.where,
                fmt::format("a draft's MEMORY is at most {} MB; edge-agent query allows more",
                            rules::kDefaultRuleMemory >> 20));
  }
}

/// Requests a stop when the time is up, unless it is destroyed first.
std::jthread stopAfter(Duration limit, std::stop_source& source) {
  return std::jthread([limit, &source](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, done, limit, [] { return false; });
    if (!done.stop_requested()) source.request_stop();
  });
}

class QueryRoute final : public Extension {
 public:
  explicit QueryRoute(Control& agent) : agent_(agent) {}

  std::vector<Route> routes() override {
    return {{"POST", "/api/v1/query", Access::kRead, std::bind_front(&QueryRoute::run, this)}};
  }

 private:
  net::HttpResponse run(const Request& request) {
    const Body body(request, {"text", "since", "until", "limit"});
    const auto draft = body.ruleText("query");
    const std::size_t limit = body.count("limit", kUsualRows, kMostRows);
    std::stop_source cut_short;
    history::Query query{.text = draft->text, .stop = cut_short.get_token()};
    if (const auto given = body.text("since")) query.since = timeOrAgo("since", *given);
    if (const auto given = body.text("until")) query.until = timeOrAgo("until", *given);
    if (query.since > query.until) throw Error("since: must not be later than until");

    const std::unique_lock turn(one_at_a_time_, std::try_to_lock);
    if (!turn) throw Refusal(429, "another draft is running; try again in a moment");
    checkIsModest(draft);
    const rules::SmallValuesOnly small_values;
    const std::stop_callback on_close(request.http().stop, [&] { cut_short.request_stop(); });
    const std::jthread timer = stopAfter(kLongestQuery, cut_short);

    Json rows = Json::array();
    std::size_t bytes = 0;
    bool is_full = false;
    const auto coverage = history::runQuery(*agent_.site(), query, [&](const Json& row) {
      bytes += dumpJson(row).size();
      is_full = rows.size() == limit || bytes > kMostRowBytes;
      if (!is_full) rows.push_back(row);
      return !is_full;
    });
    return jsonResponse(
        {{"rows", std::move(rows)},
         {"truncated", is_full || cut_short.stop_requested()},
         {"history_since", coverage.oldest ? Json(formatTime(*coverage.oldest)) : Json()},
         {"lost_parts", coverage.lost_parts}});
  }

  Control& agent_;
  std::mutex one_at_a_time_;
};

}  // namespace

std::unique_ptr<Extension> makeQueryRoute(Control& agent) {
  return std::make_unique<QueryRoute>(agent);
}

}  // namespace edge::api
