#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

namespace CLI {
class App;
}

namespace edge {

/// One command of the program, such as `replay`. It keeps CLI11, which is slow to compile, in a
/// single file. A name that starts with "--" is an option; any other is an argument, required
/// unless the name is in square brackets.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  void add(const std::string& name, std::string& target, const std::string& help);
  void add(const std::string& name, std::int64_t& target, const std::string& help);
  void add(const std::string& name, double& target, const std::string& help);
  void add(const std::string& name, bool& target, const std::string& help);
  void add(const std::string& name, std::optional<Duration>& target, const std::string& help);
  /// An option takes its values separated by commas.
  void add(const std::string& name, std::vector<std::string>& target, const std::string& help);

  /// What to do once the arguments are read. It gives the exit status, or throws Error.
  void onRun(std::function<int()> action);

 private:
  CLI::App* app_;
};

struct CommandEntry {
  const char* name;
  const char* summary;
  void (*declare)(Command command);
};

/// Runs the command that the arguments name, and gives the exit status.
int runCommandLine(int argc, const char* const* argv, const std::vector<CommandEntry>& commands);

}  // namespace edge
