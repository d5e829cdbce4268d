#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "core/log.h"
#include "edge-agent/commands/commands.h"
#include "readers/simulator/recorder.h"
#include "readers/simulator/site_file.h"

namespace edge::commands {
namespace {

namespace simulator = readers::simulator;

struct SimulateArguments {
  simulator::Simulation::Options options;
  std::int64_t seed = 1;
  std::string out;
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

}  // namespace

void declareSimulate(Command command) {
  auto arguments = std::make_shared<SimulateArguments>();
  command.add("--scenario", arguments->options.scenario,
              "warehouse (the default), dock, storage, conveyor, bench or demo");
  command.add("--seed", arguments->seed, "The same seed gives the same warehouse (default 1)");
  command.add("--duration", arguments->options.duration,
              "How long new work keeps coming (default 5m with --out, otherwise for ever)");
  command.add("--out", arguments->out,
              "Write site.toml, recording.jsonl and truth.jsonl to this folder");
  command.add("--contents", arguments->contents,
              "Record which cases are on which pallet, as rows of the table contents");
  command.onRun([arguments] {
    arguments->options.seed = static_cast<std::uint64_t>(arguments->seed);
    writeSimulation(*arguments);
    return 0;
  });
}

}  // namespace edge::commands
