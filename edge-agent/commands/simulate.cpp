#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "core/log.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/stop_signal.h"
#include "readers/simulator/recorder.h"
#include "readers/simulator/server.h"
#include "readers/simulator/site_file.h"

namespace edge::commands {
namespace {

namespace simulator = readers::simulator;

constexpr std::uint16_t kFirstSimulatedPort = 5084;

struct SimulateArguments {
  simulator::Simulation::Options options;
  std::int64_t seed = 1;
  std::string out;
  std::string listen;
  bool contents = false;
};

/// A file of results, which reports a failure to write it as an Error.
class SimulatedFile {
 public:
  explicit SimulatedFile(std::filesystem::path path) : path_(std::move(path)), stream_(path_) {
    check();
  }

  std::ostream& stream() { return stream_; }

  void check() {
    if (stream_.flush()) return;
    throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }

 private:
  std::filesystem::path path_;
  std::ofstream stream_;
};

void writeSimulation(const SimulateArguments& arguments) {
  auto options = arguments.options;
  options.duration = options.duration.value_or(5min);
  simulator::Simulation simulation(options);

  const std::filesystem::path folder = arguments.out;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error(fmt::format("cannot make {}: {}", arguments.out, failure.message()));
  SimulatedFile site(folder / "site.toml");
  SimulatedFile recording(folder / "recording.jsonl");
  SimulatedFile truth(folder / "truth.jsonl");
  site.stream() << simulator::siteFile(simulation.layout());
  const auto recorded = record(simulation, arguments.contents, recording.stream(), truth.stream());
  for (SimulatedFile* file : {&site, &recording, &truth}) file->check();
  log::info("wrote {} of warehouse to {}: {} reads, {} true loads", formatDuration(recorded.length),
            arguments.out, recorded.reads, recorded.loads);
}

void serveSimulation(const SimulateArguments& arguments) {
  const StopSignal stop;
  simulator::Simulation simulation(arguments.options);
  const std::string listen = arguments.listen.empty() ? "127.0.0.1" : arguments.listen;
  simulator::Server server(simulation, net::TcpAddress::parse(listen, kFirstSimulatedPort));
  printLine(simulator::siteFile(simulation.layout(), server.addresses()));
  flushLines();
  server.run(stop.token());
}

void simulate(SimulateArguments& arguments) {
  arguments.options.seed = static_cast<std::uint64_t>(arguments.seed);
  if (arguments.out.empty()) {
    if (arguments.contents) throw Error("--contents needs --out: LLRP cannot carry a table");
    serveSimulation(arguments);
  } else {
    if (!arguments.listen.empty()) throw Error("give --out or --listen, but not both");
    writeSimulation(arguments);
  }
}

}  // namespace

void declareSimulate(Command command) {
  auto arguments = std::make_shared<SimulateArguments>();
  command.add("--scenario", arguments->options.scenario,
              "warehouse (the default), dock, storage, conveyor, bench or demo");
  command.add("--seed", arguments->seed, "The same seed gives the same warehouse (default 1)");
  command.add("--duration", arguments->options.duration,
              "How long new work keeps coming (default 5m with --out, otherwise for ever)");
  command.add("--listen", arguments->listen,
              "The first reader's address (default 127.0.0.1:5084; port 0 takes free ones)");
  command.add("--out", arguments->out,
              "Write site.toml, recording.jsonl and truth.jsonl to this folder");
  command.add("--contents", arguments->contents,
              "Record which cases are on which pallet, as rows of the table contents");
  command.onRun([arguments] {
    simulate(*arguments);
    return 0;
  });
}

}  // namespace edge::commands
