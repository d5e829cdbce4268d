#include "edge-agent/replay/replay.h"

#include <fmt/core.h>

#include <set>

#include "core/log.h"
#include "core/recording/format.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/replay/progress_line.h"
#include "edge-agent/tables/table_files.h"

namespace edge::commands {
namespace {

struct ReplayOptions {
  std::string site_file;
  ReplayInputs inputs;
  std::vector<std::string> show;
  bool counters = false;
};

class StreamPrinter final : public EventSink {
 public:
  explicit StreamPrinter(const Pipeline& pipeline) : pipeline_(pipeline) {}

  void onEvent(const Event& event) override {
    printLine(
        recording::formatEvent(event, pipeline_.catalog()[event.stream], pipeline_.calendar()));
  }

 private:
  const Pipeline& pipeline_;
};

/// Shows the streams among `names`, and gives which of the agent's own results to show.
LinePrinter::Shown showStreams(const std::vector<std::string>& names, Pipeline& pipeline,
                               StreamPrinter& printer) {
  LinePrinter::Shown shown{false, false, false, false};
  std::set<StreamId> streams;
  for (const std::string& name : names) {
    if (const auto stream = pipeline.catalog().find(name)) {
      streams.insert(*stream);
    } else if (equalsIgnoringCase(name, "epcis")) {
      shown.epcis = true;
    } else if (equalsIgnoringCase(name, "alert")) {
      shown.alerts = true;
    } else if (equalsIgnoringCase(name, "output")) {
      shown.outputs = true;
    } else {
      auto known = pipeline.catalog().names();
      known.insert(known.end(), {"epcis", "alert", "output"});
      throw Error(fmt::format("--show: there is no stream or rule {}{}", quote(name),
                              didYouMean(name, known)));
    }
  }
  for (const StreamId stream : streams) pipeline.listen(stream, printer);
  return shown;
}

int replaySite(const ReplayOptions& options) {
  const Site site = Site::load(options.site_file);
  Counters counters;
  LinePrinter printer;
  Pipeline pipeline(site, kReplayRunId, printer, counters, {{.stopwatch = readStopwatch}});
  pipeline.allowWorkers();
  StreamPrinter stream_printer(pipeline);
  if (!options.show.empty()) printer.shown = showStreams(options.show, pipeline, stream_printer);
  for (const std::string& warning : pipeline.warnings()) log::warning("{}", warning);

  tables::loadTableFiles(site, pipeline);
  ProgressLine progress;
  ReplayInputs inputs = options.inputs;
  inputs.problems = [&](std::string_view line) { printer.onProblem(line); };
  inputs.on_progress = [&](const ReplayProgress& now) { progress.show(now); };
  const ReplayTotals totals = replayFiles(inputs, site, pipeline);
  progress.clear();
  flushLines();
  counters["replay.dropped.bad_line"].add(totals.bad_lines);
  if (options.counters) {
    for (const auto& [name, total] : counters.totals()) fmt::print(stderr, "{} {}\n", name, total);
  }
  if (totals.good_lines + totals.bad_lines == 0) log::warning("the recording is empty");
  if (totals.bad_lines == 0) return 0;
  if (totals.good_lines == 0) throw Error(totals.first_fault + "; no line could be used");
  log::warning("skipped {} of {} lines", totals.bad_lines, totals.bad_lines + totals.good_lines);
  return 0;
}

}  // namespace

void declareReplay(Command command) {
  auto options = std::make_shared<ReplayOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("FILE", options->inputs.paths,
              "Recordings and CSV exports, merged by time; - is standard input");
  command.add("--show", options->show, "Streams and rules to print, instead of epcis,alert,output");
  command.add("--counters", options->counters, "Print the counters on standard error at the end");
  exports::Options& csv = options->inputs.exports;
  command.add("--reader", csv.reader, "CSV: the site's reader that made the reads");
  command.add("--columns", csv.columns, "CSV: FIELD=HEADING or FIELD=NUMBER, as in epc=Tag,time=1");
  command.add("--stream", csv.stream, "CSV: the stream of the rows, if the headings leave it open");
  command.add("--dates", csv.dates, "CSV: day-first or month-first, for a date like 02/03/2026");
  command.add("--time-zone", csv.time_zone, "CSV: a name or offset for times without a zone");
  command.add("--start", csv.start, "CSV: the time of rows that have none, or count seconds");
  command.onRun([options] { return replaySite(*options); });
}

}  // namespace edge::commands
