#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "edge-agent/api/client.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {
namespace {

struct TapArguments {
  api::Target target;
  std::vector<std::string> streams;
  std::string epc;
  bool json = false;
  std::int64_t count = 0;
  std::optional<Duration> duration;
};

/// As in `08:15:01.250  pass  epc=3074... portal=door-1`, without the span and what is NULL.
std::string tapRow(std::string_view line) {
  Json event = Json::parse(line);
  const std::string time = event.value("time", "");
  std::string row =
      fmt::format("{:.12}  {:<9} ", time.substr(time.find('T') + 1), event.value("stream", ""));
  for (const char* key : {"stream", "time", "start", "end"}) event.erase(key);
  for (const auto& [name, value] : event.items()) {
    if (value.is_null()) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : "";
    const bool is_one_word = !text.empty() && text.find_first_of(" \"\n") == std::string::npos;
    row += fmt::format(" {}={}", name, is_one_word ? text : dumpJson(value));
  }
  return api::printable(row);
}

std::string eventsPath(const TapArguments& arguments) {
  const std::string streams = fmt::format("{}", fmt::join(arguments.streams, ","));
  std::string path = "/api/v1/events?streams=" + net::percentEncode(streams);
  if (!arguments.epc.empty()) path += "&epc=" + net::percentEncode(arguments.epc);
  return path;
}

int tapStreams(const TapArguments& arguments) {
  if (arguments.count < 0) throw Error("--count must not be negative");
  const StopSignal interrupt(arguments.duration);
  std::stop_source enough;
  const std::stop_callback on_interrupt(interrupt.token(), [&] { enough.request_stop(); });
  std::int64_t shown = 0;
  const auto show = [&](std::string_view name, std::string_view data) {
    if (name == "dropped") {
      fmt::print(stderr, "too slow: missed {} lines\n", Json::parse(data).value("count", 0));
    }
    if (!name.empty() || enough.stop_requested()) return;
    printLine(arguments.json ? std::string(data) : tapRow(data));
    if (++shown == arguments.count) enough.request_stop();
  };
  bool is_following = false;
  const auto pause = [&] {
    if (!std::exchange(is_following, true)) {
      fmt::print(stderr, "following {}\n", fmt::join(arguments.streams, ", "));
    }
    flushLines();
  };
  api::Client(arguments.target).follow(eventsPath(arguments), show, pause, enough.get_token());
  return 0;
}

}  // namespace

void declareTap(Command command) {
  const auto arguments = std::make_shared<TapArguments>();
  arguments->target.declare(command);
  command.add("STREAM", arguments->streams,
              "Streams or rules, or epcis, alert or output for what is published; * is any text");
  command.add("--epc", arguments->epc, "Only what holds this tag, in any spelling");
  command.add("--json", arguments->json, "Print JSON Lines, as in a recording");
  command.add("--count", arguments->count, "Stop after this many lines");
  command.add("--duration", arguments->duration, "Stop after this long, instead of at Ctrl-C");
  command.onRun([arguments] { return tapStreams(*arguments); });
}

}  // namespace edge::commands
