#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cleaning/layout/layout.h"
#include "core/observation.h"

namespace edge::cleaning {

/// Knows who was listening where, and so what a silence is worth.
class Listening {
 public:
  Listening(const Layout& layout, const ReaderNames& names);

  /// Gives the places for which something changed.
  std::vector<PlaceId> onHealth(const Health& health);
  /// The agent stopped, or started at `time`.
  void setStopped(bool stopped, Time time);
  /// After a restart: a reader that then reports that it is up has listened only from that time.
  void awaitReaders();
  void endInput() { ended_ = true; }
  bool hasEnded() const { return ended_; }

  void setProgress(ReaderId reader, Time progress);
  /// A read shows that its reader has come as far as the read.
  void noteRead(ReaderId reader, Time time) {
    Time& progress = readers_[indexOf(reader)].progress;
    progress = std::max(progress, time);
  }

  /// How far `reader` has told all it heard. One that is down, or that is given no progress, holds
  /// nothing up, and gives kNever.
  Time progressOf(ReaderId reader) const;
  /// The least progress of the place's readers.
  Time heardUpTo(PlaceId place) const;
  /// One of the place's readers that has not come as far as `time`.
  std::optional<ReaderId> readerBehind(PlaceId place, Time time) const;

  AntennaSet downAntennas(PlaceId place) const { return places_[indexOf(place)].down; }
  /// True when no antenna of the place is up.
  bool isBlind(PlaceId place) const { return places_[indexOf(place)].blind; }
  bool isDown(ReaderId reader) const { return stopped_ || readers_[indexOf(reader)].down; }
  bool anyZoneImpaired() const;
  bool anyPortalImpaired() const;

  /// When the last of these antennas came back up, or kLongAgo.
  Time resumedAt(PlaceId place, AntennaSet antennas = ~AntennaSet{0}) const;
  /// When the last of these antennas went down, or kLongAgo.
  Time failedAt(PlaceId place, AntennaSet antennas) const;

 private:
  struct Reader {
    Time progress = kNever;
    bool down = false;
    bool awaited = false;
  };
  struct Antenna {
    Port port;
    /// Reported down itself, whatever its reader's state.
    bool faulty = false;
    bool down = false;
    Time failed = kLongAgo;
    Time resumed = kLongAgo;
  };
  struct PlaceState {
    std::vector<Antenna> antennas;
    /// Those of its antennas, and that of its trigger.
    std::vector<ReaderId> readers;
    AntennaSet down = 0;
    bool blind = false;
    bool impaired = false;
  };

  /// True when the place's state changed.
  bool refresh(PlaceState& place, Time time);
  Time latest(PlaceId place, AntennaSet antennas, Time Antenna::* change) const;

  const Layout& layout_;
  const ReaderNames& names_;
  /// Only the readers known when the layout was read: later ones serve no place.
  std::vector<Reader> readers_;
  std::vector<PlaceState> places_;
  bool stopped_ = false;
  bool ended_ = false;
};

}  // namespace edge::cleaning
