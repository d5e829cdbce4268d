#include <fmt/core.h>

#include <algorithm>

#include "core/log.h"
#include "core/source_file.h"
#include "core/text.h"
#include "edge-agent/cases/verdict.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/replay/replay.h"
#include "edge-agent/tables/table_files.h"

namespace edge::commands {
namespace {

struct TestOptions {
  std::string site_file;
  std::vector<std::string> paths;
  std::string only;
  bool trace = false;
};

std::vector<std::filesystem::path> caseFilesAt(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && lowerCase(entry.path().extension().string()) == ".toml") files.push_back(entry);
  }
  if (files.empty()) throw Error(fmt::format("{}: there is no .toml file of cases", path.string()));
  std::ranges::sort(files);
  return files;
}

/// All are checked before any is run.
std::vector<cases::Case> chooseCases(const TestOptions& options, const Site& site) {
  std::vector<std::filesystem::path> paths(options.paths.begin(), options.paths.end());
  if (paths.empty()) {
    paths.push_back(std::filesystem::path(options.site_file).parent_path() / "tests");
    if (!std::filesystem::is_directory(paths.front())) {
      throw Error(fmt::format("there is no folder {}; put cases there, or name their files",
                              quote(paths.front().string())));
    }
  }
  Counters counters;
  LinePrinter unused;
  const Pipeline pipeline(site, kReplayRunId, unused, counters);
  for (const std::string& warning : pipeline.warnings()) log::warning("{}", warning);
  const cases::Subjects subjects(site, pipeline);
  std::vector<cases::Case> chosen;
  for (const auto& path : paths) {
    for (const auto& file : caseFilesAt(path)) {
      for (cases::Case& test : cases::readCases(loadSource(file), subjects)) {
        if (lowerCase(test.name).find(lowerCase(options.only)) == std::string::npos) continue;
        chosen.push_back(std::move(test));
      }
    }
  }
  if (chosen.empty()) throw Error(fmt::format("no case has {} in its name", quote(options.only)));
  return chosen;
}

int testSite(const TestOptions& options) {
  const Site site = Site::load(options.site_file);
  const std::vector<cases::Case> chosen = chooseCases(options, site);
  std::size_t failed = 0;
  for (const cases::Case& test : chosen) {
    const auto shortfalls = cases::shortfalls(test, cases::runCase(test, site, options.trace));
    printLine(fmt::format("{}  {}", shortfalls.empty() ? "ok  " : "FAIL", test.name));
    for (const std::string& line : shortfalls) printLine("      " + line);
    if (!shortfalls.empty()) ++failed;
  }
  printLine(fmt::format("{} passed, {} failed", chosen.size() - failed, failed));
  return failed == 0 ? 0 : 1;
}

}  // namespace

void declareTest(Command command) {
  auto options = std::make_shared<TestOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("[FILE]", options->paths, "Files or folders of cases; by default tests/ beside SITE");
  command.add("--only", options->only, "Run the cases that have this in their name");
  command.add("--trace", options->trace, "Print inputs, rules' rows and all that would leave");
  command.onRun([options] { return testSite(*options); });
}

}  // namespace edge::commands
