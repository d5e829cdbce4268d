#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tests/cleaning/rig.h"

namespace edge::test {

using Tags = std::vector<std::uint32_t>;

/// Plans what happens to some tags, and then plays it to a Cleaner. Each place's antennas are those
/// of a reader of the same name.
class Yard {
 public:
  static constexpr const char* kPlaces = R"(
    zones.dock = {antennas = "dock:1", timeout = "3s"}
    zones.rack = {antennas = "rack:1", timeout = "3s"}
    zones.bin = {antennas = "bin:1", timeout = "3s"}
    portals.wrap.antennas = "wrap:1"
    portals.scale.antennas = "scale:1"
    portals.door = {inside = "door:1", outside = "door:2"}
  )";

  explicit Yard(const std::string& settings = "", const std::string& places = kPlaces,
                const std::string& run_id = "run")
      : rig_(places + settings, run_id) {}

  CleaningRig* operator->() { return &rig_; }
  CleaningRig& operator*() { return rig_; }

  void pack(const Tags& children, std::uint32_t parent) {
    for (const auto child : children) rig_.cleaner().setParent(tag(child), tag(parent));
  }

  /// The tags are read as they come nearer and go away, crossing at `time`. Through a portal with
  /// two sides they go out.
  void cross(const std::string& portal, double time, const Tags& tags, bool in = false) {
    const bool sided = portal.starts_with("door");
    for (const auto number : tags) {
      for (int step = -15; step <= 15; ++step) {
        const char* port = sided && (step >= 0) != in ? ":2" : ":1";
        const double dbm = -45 - 1.5 * std::abs(step);
        reads_.push_back(rig_.makeRead(time + 0.06 * step, portal + port, tag(number), dbm));
      }
    }
  }

  void stand(const std::string& place, double from, double to, const Tags& tags, double dbm = -55) {
    for (const auto number : tags) {
      for (int step = 0; from + 0.25 * step <= to; ++step) {
        reads_.push_back(rig_.makeRead(from + 0.25 * step, place + ":1", tag(number), dbm));
      }
    }
  }

  /// Plays what has been planned up to `time`.
  void playTo(double time) {
    const auto later = std::ranges::stable_partition(
        reads_, [&](const Read& read) { return read.time <= at(time); });
    rig_.feed({reads_.begin(), later.begin()});
    reads_.erase(reads_.begin(), later.begin());
    rig_.advanceTo(time);
  }

  /// A tag's movements, as "+dock -dock (wrap) door:out". Inferred ones are in brackets, and
  /// uncertain ones end in "?". It also checks that they are in order and in one zone at a time.
  std::string story(std::uint32_t number) const {
    std::string story;
    std::string zone;
    double latest = -1;
    for (const Cleaned& event : rig_.events()) {
      std::string word = wordFor(event);
      if (word.empty() || event.epc() != tag(number)) continue;
      INFO(story, " and then ", word);
      CHECK(event.end >= latest);
      latest = event.end;
      if (word[0] == '+') CHECK(std::exchange(zone, word.substr(1)).empty());
      if (word[0] == '-') CHECK(std::exchange(zone, "") == word.substr(1));
      if (event["inferred"].boolean()) word.insert(0, "(").append(")");
      story += (story.empty() ? "" : " ") + word + (event.uncertain ? "?" : "");
    }
    return story;
  }

 private:
  static std::string wordFor(const Cleaned& event) {
    if (event.stream() == "arrival") return "+" + event.text("zone");
    if (event.stream() == "departure") return "-" + event.text("zone");
    if (event.stream() != "pass") return "";
    const std::string direction = event.text("direction");
    return event.text("portal") + (direction.empty() ? "" : ":" + direction);
  }

  CleaningRig rig_;
  std::vector<Read> reads_;
};

inline std::vector<Epc> sortedTags(const Tags& numbers) {
  std::vector<Epc> epcs;
  for (const auto number : numbers) epcs.push_back(tag(number));
  std::ranges::sort(epcs, std::less<>());
  return epcs;
}

/// Four rooms in a row, read only at their doors.
inline constexpr const char* kFourRooms = R"(
  zones = {a = {}, b = {}, c = {}, d = {}}
  portals.door-ab = {inside = "door-ab:1", outside = "door-ab:2", inside_zone = "a", outside_zone = "b"}
  portals.door-bc = {inside = "door-bc:1", outside = "door-bc:2", inside_zone = "b", outside_zone = "c"}
  portals.door-cd = {inside = "door-cd:1", outside = "door-cd:2", inside_zone = "c", outside_zone = "d"}
)";

}  // namespace edge::test
