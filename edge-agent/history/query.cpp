#include "edge-agent/history/query.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/clock.h"
#include "core/recording/format.h"
#include "edge-agent/journal/history.h"

namespace edge::history {
namespace {

class RowPrinter final : public EventSink {
 public:
  RowPrinter(const Pipeline& pipeline, Time since, const std::function<bool(const Json&)>& on_row,
             std::stop_source& enough)
      : pipeline_(pipeline), since_(since), on_row_(on_row), enough_(enough) {}

  void onEvent(const Event& row) override {
    if (row.time < since_ || enough_.stop_requested()) return;
    const Schema& schema = pipeline_.catalog()[row.stream];
    if (!on_row_(recording::eventJson(row, schema, pipeline_.calendar()))) enough_.request_stop();
  }

 private:
  const Pipeline& pipeline_;
  Time since_;
  const std::function<bool(const Json&)>& on_row_;
  std::stop_source& enough_;
};

}  // namespace

Coverage runQuery(const Site& site, const Query& query,
                  const std::function<bool(const Json& row)>& on_row) {
  store::HistoryReader history({site.data_dir});
  const Calendar calendar = journal::latestCalendar(history);
  journal::Understudy understudy(
      site, {.rules = {.draft = std::make_shared<Source>(Source{"query", query.text})},
             .calendar = calendar});
  Pipeline& pipeline = understudy.pipeline;
  const std::string& name = pipeline.engine().draftName();
  if (pipeline.engine().restsOnReads(name)) {
    throw Error("raw reads are not kept, so a query cannot rest on 'read'; try arrival or pass");
  }
  const auto span = history.span();
  if (!span) return {};

  const Time since = query.since == kLongAgo ? span->oldest : calendar.fromUtc(query.since);
  Time until = std::max(span->newest, calendar.fromUtc(currentUtc()));
  if (query.until != kNever) until = std::min(until, calendar.fromUtc(query.until));
  std::stop_source enough;
  const std::stop_callback cancel(query.stop, [&] { enough.request_stop(); });
  RowPrinter printer(pipeline, since, on_row, enough);
  pipeline.listen(pipeline.catalog().find(name).value_or(StreamId()), printer);

  understudy.loadTableFiles(site);
  Coverage coverage{calendar.toUtc(span->oldest)};
  const Time lead_in = since - journal::leadInOf(pipeline.engine(), name);
  pipeline.rehearse(
      [&](const Catalog& catalog, Journal& reader) {
        const journal::Recited recited =
            journal::recite(history, lead_in, until, catalog, reader, enough.get_token());
        coverage.lost_parts = recited.lost_parts;
        coverage.has_tables = recited.has_tables;
      },
      until, until <= span->newest, enough.get_token());
  return coverage;
}

}  // namespace edge::history
