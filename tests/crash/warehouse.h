#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>

#include "core/random.h"
#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/pipeline.h"

namespace edge::crash {

/// A site with a rule of every kind. Its files are written to `folder`.
Site makeSite(const std::filesystem::path& folder);

/// The world outside the agent, which goes on through its crashes.
class Warehouse {
 public:
  explicit Warehouse(std::uint64_t seed) : random_(seed) {}

  Time utc() const { return utc_; }
  void wait(Duration length) { utc_ += length; }

  /// Lets about a second pass, and gives the pipeline what happened in it.
  void play(Pipeline& pipeline);

  /// An input that is sure to cause a message.
  void ringBell(Pipeline& pipeline) const;

 private:
  static constexpr std::size_t kTags = 5;

  Time now(const Pipeline& pipeline) const { return utc_ - pipeline.calendar().ahead(); }
  void readTags(Pipeline& pipeline);
  /// A recording line, but for its braces and `time`.
  std::string drawInput();
  void feed(Pipeline& pipeline, const std::string& members) const;

  Random random_;
  Time utc_ = *parseTime("2026-03-02T08:00:00Z");
  /// The antenna that reads each tag, or 0.
  std::array<std::uint16_t, kTags> antennas_{1, 2, 1};
  double temperature_ = 5;
};

}  // namespace edge::crash
