#pragma once

#include <string>
#include <vector>

#include "core/random.h"
#include "tests/cleaning/rig.h"

namespace edge::test {

inline constexpr const char* kOneShelf = R"(zones.shelf.antennas = ["a:1", "a:2"])";
inline constexpr const char* kTwoRacks = R"(
  zones.left.antennas = ["a:1"]
  zones.right.antennas = ["b:1"]
)";

/// One antenna reading one tag at a steady pace, from `from` up to and including `to`.
struct Track {
  std::string antenna;
  std::uint32_t tag = 1;
  double from = 0;
  double to = 0;
  double every = 0.25;
  std::optional<double> dbm = -55;
  /// Each read is up to this much stronger or weaker.
  double spread = 0;
};

inline std::vector<Read> readsOf(CleaningRig& rig, const std::vector<Track>& tracks) {
  Random random(tracks.size());
  std::vector<Read> reads;
  for (const Track& track : tracks) {
    for (int step = 0; track.from + step * track.every <= track.to + 1e-9; ++step) {
      std::optional<double> dbm = track.dbm;
      if (dbm) *dbm += random.between(-track.spread, track.spread);
      reads.push_back(
          rig.makeRead(track.from + step * track.every, track.antenna, tag(track.tag), dbm));
    }
  }
  return reads;
}

inline void play(CleaningRig& rig, const std::vector<Track>& tracks) {
  rig.feed(readsOf(rig, tracks));
}

/// A tag's arrivals and departures, as "+left -left +right". An uncertain one ends in "?".
inline std::string storyOf(const CleaningRig& rig, std::uint32_t number = 1) {
  std::string story;
  for (const Cleaned& event : rig.events()) {
    const bool arrival = event.stream() == "arrival";
    if ((!arrival && event.stream() != "departure") || event.epc() != tag(number)) continue;
    if (!story.empty()) story += ' ';
    story += (arrival ? "+" : "-") + event.text("zone") + (event.uncertain ? "?" : "");
  }
  return story;
}

/// From the last read of the tag's last stay to its departure.
inline double departureDelayOf(const CleaningRig& rig, std::uint32_t number = 1) {
  const std::vector<Cleaned> departures = rig.events("departure", tag(number));
  REQUIRE(!departures.empty());
  return departures.back().time - departures.back().end;
}

}  // namespace edge::test
