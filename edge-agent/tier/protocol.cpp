#include "edge-agent/tier/protocol.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/convert.h"
#include "core/error.h"
#include "core/recording/parse.h"
#include "core/value_json.h"

namespace edge::tier {
namespace {

Value memberOf(const Value& object, std::string_view name, Kind kind, Kind item = Kind::kNull) {
  const auto members = object.object();
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? Value() : convert(found->value, {kind, item});
}

Value needed(const Value& object, std::string_view name, Kind kind) {
  Value value = memberOf(object, name, kind);
  if (value.isNull()) throw Error(fmt::format("{} is missing", name));
  return value;
}

Sequence sequenceIn(const Value& object, std::string_view name) {
  const std::int64_t number = needed(object, name, Kind::kInteger).integer();
  if (number < 0) throw Error(fmt::format("{} is negative", name));
  return static_cast<Sequence>(number);
}

/// The broker vouches only for the topic.
Value objectFrom(std::string_view agent, std::string_view text) {
  Value object = recording::parseObject(text);
  const Value claimed = needed(object, "agent", Kind::kText);
  if (claimed.text() != agent) throw Error("it claims to be from " + quote(claimed.text()));
  return object;
}

std::vector<Line> parseLines(std::string_view agent, std::string_view payload) {
  std::vector<Line> lines;
  for (const absl::string_view text :
       absl::StrSplit(absl::string_view(payload.data(), payload.size()), '\n', absl::SkipEmpty())) {
    Line& line = lines.emplace_back();
    const Value& object = line.object = objectFrom(agent, {text.data(), text.size()});
    line.run = needed(object, "run", Kind::kText).text();
    line.seq = sequenceIn(object, "seq");
    line.stream = needed(object, "stream", Kind::kText).text();
    line.time = needed(object, "time", Kind::kTime).time();
    const Value end = memberOf(object, "end", Kind::kTime);
    line.end = end.isNull() ? line.time : end.time();
    const Value start = memberOf(object, "start", Kind::kTime);
    line.start = start.isNull() ? line.end : start.time();
    line.uncertain = memberOf(object, "uncertain", Kind::kBoolean) == Value::ofBoolean(true);
  }
  return lines;
}

}  // namespace

Notice parseNotice(std::string_view agent, std::string_view level, std::string_view payload) {
  if (level == kHeartbeatLevel) {
    const Value object = objectFrom(agent, payload);
    Heartbeat heartbeat{std::string(needed(object, "run", Kind::kText).text()),
                        sequenceIn(object, "seq"), needed(object, "time", Kind::kTime).time()};
    const Value down = memberOf(object, "down", Kind::kList, Kind::kText);
    for (const Value& device : down.isNull() ? std::span<const Value>() : down.list()) {
      if (!device.isNull() && heartbeat.down.size() < kMostDevicesNamed)
        heartbeat.down.emplace_back(device.text());
    }
    return heartbeat;
  }
  if (level != kAnswerLevel) return parseLines(agent, payload);
  const std::string_view head = payload.substr(0, payload.find('\n'));
  const Value range = recording::parseObject(head);
  const Value run_before = memberOf(range, "run_before", Kind::kText);
  return Answer{sequenceIn(range, "from"), sequenceIn(range, "to"),
                std::string(run_before.isNull() ? "" : run_before.text()),
                parseLines(agent, payload.substr(head.size()))};
}

Request parseRequest(std::string_view payload) {
  const Value object = recording::parseObject(payload);
  return {sequenceIn(object, "from"), sequenceIn(object, "to"),
          needed(object, "since", Kind::kTime).time()};
}

std::string runOfLine(std::string_view line) {
  return std::string(needed(recording::parseObject(line), "run", Kind::kText).text());
}

std::string formatHeartbeat(std::string_view agent, const Heartbeat& heartbeat) {
  return dumpJson({{"agent", agent},
                   {"run", heartbeat.run},
                   {"seq", heartbeat.seq},
                   {"time", formatTime(heartbeat.time)},
                   {"down", heartbeat.down}});
}

std::string formatRequest(const Request& request) {
  return fmt::format(R"({{"from":{},"to":{},"since":"{}"}})", request.from, request.to,
                     formatTime(request.since));
}

std::string formatAnswer(Sequence from, Sequence to, std::string_view lines,
                         std::string_view run_before) {
  Json head{{"from", from}, {"to", to}};
  if (!run_before.empty()) head["run_before"] = run_before;
  return dumpJson(head).append(lines);
}

}  // namespace edge::tier
