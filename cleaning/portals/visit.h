#pragma once

#include <array>
#include <optional>

#include "cleaning/output/findings.h"
#include "cleaning/portals/levels.h"
#include "cleaning/portals/shape.h"
#include "cleaning/portals/verdict.h"
#include "core/observation.h"

namespace edge::cleaning {

/// One tag in view of one portal. It is moving until the portal gives a verdict, and then rests:
/// a resting tag may be read for days, and costs nothing until its signal shows that it moves.
class Visit {
 public:
  /// How far a moving tag has got.
  enum class Progress : std::uint8_t {
    kUnderWay,
    /// Still read, but well past its nearest.
    kFaded,
    kSilent,
    /// Still read, and has not changed for a long time.
    kSettled,
  };

  struct LastPass {
    Time crossing = kLongAgo;
    float peak = kUnheard;
    Direction direction = Direction::kNone;
  };

  Epc epc;
  Time timer_due = kNever;
  bool sighted = false;
  /// The portal was listening, and did not hear it, just before it came.
  bool appeared = false;
  /// The portal that this one last left the tag to, and that crossing's time.
  PlaceId conceded_to = PlaceId::kNowhere;
  Time conceded_at = kLongAgo;

  bool seenOnce() const { return !read_again_; }
  bool isDuplicate(const Read& read, const AntennaRole& role) const {
    return read.time == last_read_ && (last_antennas_ & role.bit_in_portal) != 0;
  }
  /// True when the read sets the tag moving.
  bool add(const Read& read, const AntennaRole& role, const Levels& levels);

  bool isMoving() const { return moving_; }
  /// When it began to move.
  Time began() const { return began_; }
  Time lastRead() const { return last_read_; }
  bool hasStrength() const { return has_strength_; }
  const Trace& trace() const { return trace_; }

  /// These are for a moving tag.
  const Shape& shape() const;
  Progress progressAt(Time now, bool has_sides) const;
  /// How far it now lies below its peak; a silent tag gives a large number.
  float fadeAt(Time now) const;

  /// The level at which it stood before it began to move, if it did stand in view.
  std::optional<float> parkedLevel() const;
  /// It came right into the portal and stood there, so leaving may complete a pass.
  bool isDwelling() const { return dwelling_; }
  /// The side on which it last clearly was, before this motion.
  std::optional<Side> origin() const { return origin_; }
  const LastPass& lastPass() const { return last_pass_; }

  void rest(Time now, Verdict verdict, Direction direction, const Levels& levels);
  /// For a resting tag, every kUpkeepPeriod. False when it can be forgotten.
  bool keepUp(Time now);
  static constexpr Duration kUpkeepPeriod = 15s;

 private:
  bool wakes(Time time, Side side, float dbm, const Levels& levels);
  bool isSteadyAt(Time now, Duration span) const;
  void noteOrigin(Verdict verdict, Direction direction);

  Trace trace_;
  mutable std::optional<Shape> shape_;
  Time began_ = kLongAgo;
  Time last_read_ = kLongAgo;
  /// Its last read near the level at which it dwells.
  Time last_strong_ = kLongAgo;
  LastPass last_pass_;
  /// By side: the level at which it rests, and its peak since the last upkeep.
  std::array<float, 2> level_{kUnheard, kUnheard};
  std::array<float, 2> latest_peak_{kUnheard, kUnheard};
  AntennaSet last_antennas_ = 0;
  std::optional<Side> origin_;
  bool moving_ = false;
  bool parked_ = false;
  bool dwelling_ = false;
  bool read_again_ = false;
  bool has_strength_ = false;
};

}  // namespace edge::cleaning
