#include <fmt/core.h>

#include <cstdio>

#include "core/clock.h"
#include "core/log.h"
#include "core/recording/format.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/intake.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {
namespace {

struct RecordOptions {
  std::string site_file;
  std::string out;
  std::optional<Duration> duration;
};

class RecordingPrinter final : public cleaning::OrderedSink {
 public:
  explicit RecordingPrinter(const ReaderNames& readers) : readers_(readers) {}

  std::uint64_t reads() const { return reads_; }
  bool reachedReader() const { return reached_reader_; }

  void onReads(std::span<const Read> reads) override {
    for (const Read& read : reads) printLine(recording::formatRead(read, readers_));
    reads_ += reads.size();
  }
  void onObservation(const Observation& observation) override {
    const auto* health = std::get_if<Health>(&observation);
    if (health != nullptr && health->state == "up") reached_reader_ = true;
    printLine(recording::formatObservation(observation, readers_, catalog_));
  }
  void onProgress(ReaderId /*reader*/, Time /*progress*/) override {}
  void advanceTo(Time /*now*/) override { flushLines(); }

 private:
  const ReaderNames& readers_;
  Catalog catalog_;
  std::uint64_t reads_ = 0;
  bool reached_reader_ = false;
};

int recordSite(const RecordOptions& options) {
  const StopSignal stop(options.duration);
  const Site site = Site::load(options.site_file);
  if (site.readers.size() == 0)
    throw Error(options.site_file + ": there are no [readers] to record");
  Counters counters;
  RecordingPrinter printer(site.readers);
  Intake intake(site, printer, counters);
  // "x" refuses a file that exists: a recording cannot be made again.
  if (!options.out.empty() && std::freopen(options.out.c_str(), "wx", stdout) == nullptr) {
    throw Error(fmt::format("{}: {}", options.out, std::generic_category().message(errno)));
  }

  printer.onObservation(ClockChange{currentTime(), ClockChange::What::kStart});
  intake.beGuest();
  intake.start();
  while (!stop.token().stop_requested()) intake.poll(kNever, stop.token());
  intake.stop();
  printer.onObservation(ClockChange{currentTime(), ClockChange::What::kStop});
  flushLines();
  if (!printer.reachedReader() && printer.reads() == 0) {
    if (!options.out.empty()) std::remove(options.out.c_str());
    throw Error("no reader could be reached, so nothing was recorded");
  }
  log::info("recorded {} reads", printer.reads());
  for (const auto& [name, total] : counters.totals()) {
    if (name.find(".dropped.") != std::string::npos) log::warning("{}: {}", name, total);
  }
  return 0;
}

}  // namespace

void declareRecord(Command command) {
  auto options = std::make_shared<RecordOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("--out", options->out, "A new file to write, instead of standard output");
  command.add("--duration", options->duration, "Stop after this long, instead of at Ctrl-C");
  command.onRun([options] { return recordSite(*options); });
}

}  // namespace edge::commands
