#include "edge-agent/commands/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "core/error.h"
#include "core/log.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/version.h"

namespace edge {
namespace {

constexpr int kFailureStatus = 1;
constexpr int kUsageStatus = 2;

template <typename Target>
CLI::Option* addValue(CLI::App& app, const std::string& name, Target& target,
                      const std::string& help) {
  if (name.starts_with('[')) return app.add_option(name.substr(1, name.size() - 2), target, help);
  CLI::Option* option = app.add_option(name, target, help);
  return name.starts_with("--") ? option : option->required();
}

int refuseUsage(const std::string& cause) {
  fmt::print(stderr, "{} (see --help)\n", cause);
  return kUsageStatus;
}

}  // namespace

void Command::add(const std::string& name, std::string& target, const std::string& help) {
  addValue(*app_, name, target, help);
}

void Command::add(const std::string& name, std::int64_t& target, const std::string& help) {
  addValue(*app_, name, target, help);
}

void Command::add(const std::string& name, double& target, const std::string& help) {
  addValue(*app_, name, target, help);
}

void Command::add(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
}

void Command::add(const std::string& name, std::optional<Duration>& target,
                  const std::string& help) {
  const auto store = [name, &target](const std::string& text) {
    target = parseDuration(text);
    if (!target) throw CLI::ValidationError(name, "give a duration such as 30s, 5m or 2h");
  };
  app_->add_option_function<std::string>(name, store, help)->type_name("DURATION");
}

void Command::add(const std::string& name, std::vector<std::string>& target,
                  const std::string& help) {
  CLI::Option* option = addValue(*app_, name, target, help);
  if (name.starts_with("--")) option->delimiter(',')->allow_extra_args(false);
}

void Command::onRun(std::function<int()> action) {
  app_->callback([action = std::move(action)] {
    const int status = action();
    flushLines();
    throw CLI::RuntimeError(status);
  });
}

int runCommandLine(int argc, const char* const* argv, const std::vector<CommandEntry>& commands) {
  CLI::App app("Turns raw RFID reads into EPCIS 2.0 business events.", "edge-agent");
  app.set_version_flag("--version", fmt::format("edge-agent {}", kVersion));
  app.require_subcommand(1);
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : commands) {
    CLI::App& command = *app.add_subcommand(entry.name, entry.summary);
    command.add_flag_callback("--verbose", [] { log::setLevel(log::Level::kDebug); }, "Log more");
    entry.declare(Command(command));
    names.emplace_back(entry.name);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::find(names, argv[1]) == names.end()) {
    return refuseUsage(
        fmt::format("unknown command {}{}", quote(argv[1]), didYouMean(argv[1], names)));
  }
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::RuntimeError& finished) {
    return finished.get_exit_code();
  } catch (const CLI::Success& shown) {
    return app.exit(shown);
  } catch (const CLI::ParseError& error) {
    return refuseUsage(error.what());
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    if (!error.excerpt().empty()) fmt::print(stderr, "{}\n", error.excerpt());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  return kFailureStatus;
}

}  // namespace edge
