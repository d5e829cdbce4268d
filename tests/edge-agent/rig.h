#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/value_json.h"
#include "edge-agent/pipeline/pipeline.h"
#include "tests/support/support.h"

namespace edge::test {

inline constexpr const char* kCase = "3074257BF7194E4000001A85";
inline constexpr const char* kOtherCase = "3074257BF7194E4000001A86";
inline constexpr const char* kDoorLocation = "urn:epc:id:sgln:0614141.00777.1";
inline constexpr const char* kRackLocation = "urn:epc:id:sgln:0614141.00777.7";

/// A pipeline for a site with the portal `door` (dock:1 and 2), the zones `rack-a` (store:1) and
/// `rack-b` (store:2), and the outputs `red`, `amber` and `green` in one group and `horn` in none.
/// It keeps all that leaves the pipeline.
class PipelineRig final : private Results {
 public:
  struct Options {
    /// Further lines for `[agent]`.
    std::string agent_keys;
    std::string agent_id = "dock";
    std::string run_id = "first";
    std::function<std::chrono::nanoseconds()> stopwatch{};
  };

  explicit PipelineRig(std::string_view rules);
  PipelineRig(std::string_view rules, const Options& options);

  /// Feeds one recording line. `members` is its JSON but for the braces, `stream` and `time`.
  void feed(double seconds, std::string_view stream, std::string_view members);
  void advanceTo(double seconds) { pipeline_->advanceTo(at(seconds)); }
  Pipeline& pipeline() { return *pipeline_; }

  /// The bodies of the messages that would be sent.
  std::vector<Json> sent(Message::Type type) const;
  std::vector<Json> alerts() const;
  std::vector<Json> events() const;

  Counters counters;
  std::vector<Message> messages;
  /// Such as "1.5 red on, 4.5 red off".
  std::string switched;
  std::vector<std::string> problems;
  /// Messages and output changes, a line each, with their times.
  std::string transcript;

 private:
  void onMessage(Time time, Message message) override;
  void onOutput(Time time, const OutputChange& change) override;
  void onProblem(std::string_view line) override { problems.emplace_back(line); }

  std::unique_ptr<Pipeline> pipeline_;
};

/// Why a site with these rules does not load, from the file's name on; or "no error".
std::string loadError(std::string_view rules, const PipelineRig::Options& options = {});

}  // namespace edge::test
