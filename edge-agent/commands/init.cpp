#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/error.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/init/reader_survey.h"
#include "edge-agent/new_file.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {
namespace {

/// More than a dial and a slow set-up take.
constexpr Duration kLongestSurvey = 30s;

struct InitArguments {
  std::string folder;
  std::string reader;
  init::Starter starter;
};

std::string idFromHostName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::string name = host.data();
  name = name.substr(0, name.find('.'));
  return isPublishableName(name) ? name : "gateway";
}

bool looksLikeAddress(const std::string& word) {
  const bool is_numeric = word.find_first_not_of("0123456789.") == std::string::npos;
  return word.find('/') == std::string::npos &&
         (word.find(':') != std::string::npos ||
          (is_numeric && std::ranges::count(word, '.') == 3));
}

void refuseToOverwrite(const std::filesystem::path& folder,
                       const std::vector<init::StarterFile>& files) {
  for (const init::StarterFile& file : files) {
    std::error_code unreadable;
    if (!exists(symlink_status(folder / file.name, unreadable))) continue;
    throw Error(fmt::format("{} exists, and init overwrites nothing; name another folder",
                            (folder / file.name).string()));
  }
}

/// All of them, or none.
void writeStarterFiles(const std::filesystem::path& folder,
                       const std::vector<init::StarterFile>& files) {
  std::vector<std::filesystem::path> written;
  std::error_code failure;
  try {
    for (const init::StarterFile& file : files) {
      const std::filesystem::path path = folder / file.name;
      if (path.has_parent_path()) create_directories(path.parent_path(), failure);
      if (failure)
        throw Error(fmt::format("{}: {}", path.parent_path().string(), failure.message()));
      writeNewFile(path, file.text);
      written.push_back(path);
    }
  } catch (const Error&) {
    for (const std::filesystem::path& path : written) std::filesystem::remove(path, failure);
    throw;
  }
  for (const std::filesystem::path& path : written) fmt::print("wrote {}\n", path.string());
}

int initSite(InitArguments arguments) {
  if (looksLikeAddress(arguments.folder)) {
    throw Error(fmt::format("{} is no name for a folder; give a reader's address with --reader",
                            quote(arguments.folder)));
  }
  init::Starter& starter = arguments.starter;
  std::filesystem::path folder = arguments.folder;
  if (folder.extension() == ".toml") {
    starter.site_file = folder.filename().string();
    folder = folder.parent_path();
  }
  if (starter.agent_id.empty()) starter.agent_id = idFromHostName();
  // Before the reader is asked, as that resets it.
  refuseToOverwrite(folder, init::starterFiles(starter));
  if (!arguments.reader.empty()) {
    const StopSignal stop(kLongestSurvey);
    starter.reader = init::surveyReader(arguments.reader, stop.token());
    fmt::print("found {} with antennas on ports {}\n", starter.reader.model,
               fmt::join(starter.reader.antennas, ", "));
  }
  writeStarterFiles(folder, init::starterFiles(starter));
  fmt::print("\nNext:\n  edge-agent commission {0}\n  edge-agent run {0}\n",
             (folder / starter.site_file).string());
  return 0;
}

}  // namespace

void declareInit(Command command) {
  const auto arguments = std::make_shared<InitArguments>();
  command.add("[FOLDER]", arguments->folder, "Where to write, instead of here");
  command.add("--reader", arguments->reader, "HOST[:PORT] of an LLRP reader, to find its antennas");
  command.add("--broker", arguments->starter.broker, "The URL of an MQTT broker to publish to");
  command.add("--id", arguments->starter.agent_id, "The agent's id, instead of the host's name");
  command.onRun([arguments] { return initSite(*arguments); });
}

}  // namespace edge::commands
