#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <set>
#include <unordered_set>
#include <utility>

#include "core/catalog.h"
#include "core/overloaded.h"
#include "core/recording/format.h"
#include "core/value_json.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/commands/probe_target.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/stop_signal.h"
#include "readers/reporter.h"

namespace edge::commands {
namespace {

/// Tags are counted only so far, since a probe may be left running.
constexpr std::size_t kMostTagsCounted = 1'000'000;
constexpr std::size_t kMostFactsShown = 10'000;

struct ProbeArguments {
  ProbeTarget target;
  bool json = false;
  std::optional<Duration> duration;
};

/// "08:15:01.250", in UTC.
std::string timeOfDay(Time time) { return formatTime(time).substr(11, 12); }

std::string readRow(const Read& read) {
  const auto hundredths = [](const auto& value) {
    return value ? fmt::format("{:.1f}", *value / 100.0) : "-";
  };
  const std::string megahertz =
      read.frequency_khz == 0 ? "-" : fmt::format("{:.2f}", read.frequency_khz / 1000.0);
  return fmt::format("{}  {:>3}  {:>5}  {:>5}  {:>6}  {}  {}", timeOfDay(read.time), read.antenna,
                     hundredths(read.centi_dbm), hundredths(read.centi_degrees), megahertz,
                     read.epc.text(), read.epc.uri().value_or(""));
}

/// Empty for what the driver logs, such as Health.
std::string observationRow(const Observation& observation) {
  return std::visit(Overloaded{
                        [](const Input& it) {
                          return fmt::format("input {} is {}", it.port, it.state ? "high" : "low");
                        },
                        [](const Reading& it) {
                          return fmt::format("sensor {} is {}", quote(it.sensor), it.value);
                        },
                        [](const NamedEvent& it) {
                          return fmt::format("{} {}", it.stream,
                                             dumpJson(toJson(Value::ofObject(it.fields), {})));
                        },
                        [](const auto&) { return std::string(); },
                    },
                    observation);
}

/// Shows a reader's reports until it goes down.
class Probe {
 public:
  explicit Probe(const ProbeArguments& arguments)
      : json_(arguments.json), driver_(arguments.target.makeDriver(names_, counters_)) {}

  /// False when the reader could not be made to read, or was lost. The driver has logged why.
  bool run(const std::stop_token& interrupted) {
    const std::stop_callback on_interrupt(interrupted, [this] { stop_.request_stop(); });
    driver_->run([this](const Report& report) { onReport(report); }, stop_.get_token());
    if (!is_up_ && !is_down_)
      throw Error("the reader had not started reading when the probe ended");
    if (is_up_) summarise();
    flushLines();
    return !is_down_;
  }

 private:
  void summarise() const {
    fmt::print(prose(), "\nreads: {}\ntags: {}\n", reads_, tags_.size());
    if (readings_ > 0) fmt::print(prose(), "readings: {}\n", readings_);
    if (events_ > 0) fmt::print(prose(), "events: {}\n", events_);
    for (const auto& [name, total] : counters_.totals()) {
      if (name.starts_with("readers.dropped.")) fmt::print(prose(), "{}: {}\n", name, total);
    }
  }

  /// Where what is for a person goes, so that --json gives a clean recording.
  std::FILE* prose() const { return json_ ? stderr : stdout; }

  void onReport(const Report& report) {
    followHealth(report);
    if (is_up_ && !report.reads.empty()) showNewFacts();
    for (const Observation& observation : report.others) show(observation);
    for (const Read& read : report.reads) {
      ++reads_;
      if (tags_.size() < kMostTagsCounted) tags_.insert(read.epc);
      fmt::print("{}\n", json_ ? recording::formatRead(read, names_) : readRow(read));
    }
    flushLines();
  }

  /// A reader that lost events is down and up again within one report, which ends no probe.
  void followHealth(const Report& report) {
    bool ends_down = false;
    for (const Observation& observation : report.others) {
      const auto* health = std::get_if<Health>(&observation);
      if (health == nullptr || health->source != names_[report.reader]) continue;
      ends_down = health->state == Health::kDown;
      is_awaited_ |= readers::Reporter::isWaiting(*health);
      if (ends_down || std::exchange(is_up_, true)) continue;
      showNewFacts();
      if (!json_) fmt::print("\nTime (UTC)    Ant    dBm  Phase     MHz  EPC\n");
    }
    // A device that dials in may come and go.
    if (!ends_down || is_awaited_) return;
    is_down_ = true;
    stop_.request_stop();
  }

  /// A device that only sends messages tells of itself with its first reads.
  void showNewFacts() {
    for (const auto& [name, value] : driver_->describe()) {
      if (facts_.size() < kMostFactsShown && facts_.emplace(name, value).second) {
        fmt::print(prose(), "{:<9} {}\n", name, value);
      }
    }
  }

  void show(const Observation& observation) {
    if (std::holds_alternative<Reading>(observation)) ++readings_;
    if (std::holds_alternative<NamedEvent>(observation)) ++events_;
    if (json_) {
      fmt::print("{}\n", recording::formatObservation(observation, names_, catalog_));
    } else if (const std::string row = observationRow(observation); !row.empty()) {
      fmt::print("{}  {}\n", timeOfDay(timeOf(observation)), row);
    }
  }

  bool json_;
  ReaderNames names_;
  Catalog catalog_;
  Counters counters_;
  std::unique_ptr<readers::Driver> driver_;
  std::stop_source stop_;

  bool is_up_ = false;
  bool is_down_ = false;
  bool is_awaited_ = false;
  std::uint64_t readings_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t reads_ = 0;
  std::unordered_set<Epc, Epc::Hash> tags_;
  std::set<std::pair<std::string, std::string>> facts_;
};

}  // namespace

void declareProbe(Command command) {
  const auto arguments = std::make_shared<ProbeArguments>();
  command.add("TARGET", arguments->target.words,
              "HOST[:PORT], a serial port or a site file; and the driver's keys, as KEY=VALUE");
  command.add("--driver", arguments->target.driver, "The driver, if it is not llrp");
  command.add("--reader", arguments->target.reader, "Which of the site file's readers");
  command.add("--json", arguments->json, "Print a recording instead of a table");
  command.add("--duration", arguments->duration, "Stop after this long, instead of at Ctrl-C");
  command.onRun([arguments] {
    const StopSignal stop(arguments->duration);
    return Probe(*arguments).run(stop.token()) ? 0 : 1;
  });
}

}  // namespace edge::commands
