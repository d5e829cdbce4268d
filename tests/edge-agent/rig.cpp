#include "tests/edge-agent/rig.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/recording/parse.h"

namespace edge::test {
namespace {

constexpr const char* kRigSite = R"(
[agent]
id = "{}"
rules = "rules.sql"
{}
[portals.door]
inside = "dock:1"
outside = "dock:2"
location = "{}"

[zones]
rack-a = {{ antennas = "store:1", timeout = "2s", location = "{}" }}
rack-b = {{ antennas = "store:2", timeout = "2s" }}

[outputs]
red = {{ port = "dock:1", group = "door", priority = 2 }}
amber = {{ port = "dock:2", group = "door" }}
green = {{ port = "dock:3", group = "door" }}
horn = {{ port = "dock:4" }}
)";

}  // namespace

PipelineRig::PipelineRig(std::string_view rules) : PipelineRig(rules, {}) {}

PipelineRig::PipelineRig(std::string_view rules, const Options& options) {
  const TempFolder folder;
  folder.write("rules.sql", rules);
  const Site site = Site::load(
      folder.write("site.toml", fmt::format(fmt::runtime(kRigSite), options.agent_id,
                                            options.agent_keys, kDoorLocation, kRackLocation)));
  pipeline_ = std::make_unique<Pipeline>(site, options.run_id, static_cast<Results&>(*this),
                                         counters, Pipeline::Options{{options.stopwatch}});
}

void PipelineRig::feed(double seconds, std::string_view stream, std::string_view members) {
  const std::string text =
      fmt::format(R"({{"stream":"{}","time":"{}",{}}})", stream, formatTime(at(seconds)), members);
  const auto line = recording::parseLine(text, pipeline_->catalog(), pipeline_->readers());
  if (const auto* read = std::get_if<Read>(&line)) {
    pipeline_->onReads({read, 1});
  } else {
    pipeline_->onObservation(std::get<Observation>(line));
  }
}

std::vector<Json> PipelineRig::sent(Message::Type type) const {
  std::vector<Json> bodies;
  for (const Message& message : messages) {
    if (message.type == type && message.fault.empty()) bodies.push_back(Json::parse(message.body));
  }
  return bodies;
}

std::vector<Json> PipelineRig::alerts() const { return sent(Message::Type::kAlert); }
std::vector<Json> PipelineRig::events() const { return sent(Message::Type::kEpcis); }

void PipelineRig::onMessage(Time time, Message message) {
  transcript += fmt::format("{} {} {}\n", formatTime(time), message.name, message.body);
  messages.push_back(std::move(message));
}

void PipelineRig::onOutput(Time time, const OutputChange& change) {
  const std::string text =
      fmt::format("{:g} {} {}", toSeconds(time - at(0)), change.name, change.state ? "on" : "off");
  switched += (switched.empty() ? "" : ", ") + text;
  transcript += text + "\n";
}

std::string loadError(std::string_view rules, const PipelineRig::Options& options) {
  const std::string error = errorOf([&] { const PipelineRig rig(rules, options); });
  return error.starts_with('/') ? error.substr(error.rfind('/', error.find(':')) + 1) : error;
}

}  // namespace edge::test
