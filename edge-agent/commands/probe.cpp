#include <fmt/core.h>

#include <cstdio>
#include <unordered_set>
#include <utility>

#include "core/catalog.h"
#include "core/recording/format.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/stop_signal.h"
#include "net/tcp_address.h"
#include "readers/driver.h"

namespace edge::commands {
namespace {

/// What recordings and health lines call the reader.
constexpr const char* kProbedReader = "probe";
/// Tags are counted only so far, since a probe may be left running.
constexpr std::size_t kMostTagsCounted = 1'000'000;

struct ProbeArguments {
  std::string address;
  bool json = false;
  std::optional<Duration> duration;
};

/// Makes the driver as a site file of one reader would.
std::unique_ptr<readers::Driver> makeProbeDriver(const std::string& address, ReaderId id,
                                                 Counters& counters) {
  // A valid address has nothing in it that TOML would need escaped.
  net::TcpAddress::parse(address, 0);
  const Setting site = Setting::parse(
      fmt::format("{} = {{ driver = 'llrp', address = '{}' }}", kProbedReader, address));
  try {
    return readers::makeDriver(site[kProbedReader], id, counters);
  } catch (const Error& error) {
    // The user wrote no file, so the place in it would only confuse.
    const std::string_view message = error.what();
    const std::string_view key = ".address: ";
    throw Error(std::string(message.substr(message.find(key) + key.size())));
  }
}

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

/// Shows one connection's reports until the reader goes down.
class Probe {
 public:
  explicit Probe(const ProbeArguments& arguments)
      : json_(arguments.json),
        driver_(makeProbeDriver(arguments.address, names_.intern(kProbedReader), counters_)) {}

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
    for (const auto& [name, total] : counters_.totals()) {
      if (name.starts_with("readers.dropped.")) fmt::print(prose(), "{}: {}\n", name, total);
    }
  }

  /// Where what is for a person goes, so that --json gives a clean recording.
  std::FILE* prose() const { return json_ ? stderr : stdout; }

  void onReport(const Report& report) {
    for (const Observation& observation : report.others) {
      const auto* health = std::get_if<Health>(&observation);
      if (health && health->source == kProbedReader) onReaderHealth(*health);
      show(observation);
    }
    for (const Read& read : report.reads) {
      ++reads_;
      if (tags_.size() < kMostTagsCounted) tags_.insert(read.epc);
      fmt::print("{}\n", json_ ? recording::formatRead(read, names_) : readRow(read));
    }
    flushLines();
  }

  void onReaderHealth(const Health& health) {
    if (health.state == Health::kDown) {
      is_down_ = true;
      stop_.request_stop();
    } else if (!std::exchange(is_up_, true)) {
      for (const auto& [name, value] : driver_->describe()) {
        fmt::print(prose(), "{:<10}{}\n", name, value);
      }
      if (!json_) fmt::print("\nTime (UTC)    Ant    dBm  Phase     MHz  EPC\n");
    }
  }

  void show(const Observation& observation) {
    if (json_) {
      fmt::print("{}\n", recording::formatObservation(observation, names_, catalog_));
    } else if (const auto* input = std::get_if<Input>(&observation)) {
      fmt::print("{}  input {} is {}\n", timeOfDay(input->time), input->port,
                 input->state ? "high" : "low");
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
  std::uint64_t reads_ = 0;
  std::unordered_set<Epc, Epc::Hash> tags_;
};

}  // namespace

void declareProbe(Command command) {
  const auto arguments = std::make_shared<ProbeArguments>();
  command.add("ADDRESS", arguments->address, "The LLRP reader, as HOST or HOST:PORT");
  command.add("--json", arguments->json, "Print a recording instead of a table");
  command.add("--duration", arguments->duration, "Stop after this long, instead of at Ctrl-C");
  command.onRun([arguments] {
    const StopSignal stop(arguments->duration);
    return Probe(*arguments).run(stop.token()) ? 0 : 1;
  });
}

}  // namespace edge::commands
