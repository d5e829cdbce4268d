#pragma once

#include <array>
#include <optional>

#include "cleaning/output/findings.h"
#include "cleaning/portals/levels.h"
#include "cleaning/portals/resting_level.h"
#include "cleaning/portals/shape.h"
#include "cleaning/portals/verdict.h"
#include "core/observation.h"

namespace edge::cleaning {

/// One tag in view of one portal. It is moving until the portal gives a verdict, and then rests:
/// a resting tag may be read for days, and costs little until its signal shows that it moves.
class Visit {
 public:
  struct LastPass {
    Time crossing = kLongAgo;
    float peak = kUnheard;
    Direction direction = Direction::kNone;
    /// A restart followed, and found the tag still there. It may be in the rest of this pass.
    bool interrupted = false;

    static void archive(auto& self, auto& archive) {
      archive(self.crossing, self.peak, self.direction, self.interrupted);
    }
  };

  Epc epc;
  Time timer_due = kNever;
  bool sighted = false;
  /// The portal was listening, and did not hear it, just before it came.
  bool appeared = false;
  /// It was first heard so soon after listening began that it may have lain there all along.
  bool found_at_start = false;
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

  /// Of its present motion.
  const Shape& shape(const Levels& levels) const;
  /// How it was heard before `time`, since it last went through or turned back.
  std::span<const Sample> historyBefore(Time time) const;

  /// It came right into the portal and stood there, so leaving may complete a pass.
  bool isDwelling() const { return dwelling_.has_value(); }
  /// For a dwelling tag: the opening of the course on which it came.
  float openingBeforeDwelling() const { return dwelling_.value_or(0); }
  /// A verdict has found it lying near the portal, and it has not gone through since.
  bool wasParked() const { return parked_; }
  const LastPass& lastPass() const { return last_pass_; }

  /// It is only glimpsed, where that is more like a tag that lies there than one that goes by.
  bool mayLieThere(const Levels& levels) const;
  /// It is only glimpsed, and about as strongly as when it was heard before.
  bool seemsStill(const Levels& levels) const;

  /// `with_hump` says that a tag of its group showed one, and so that the group really moved.
  void rest(Time now, Verdict verdict, Direction direction, bool with_hump, const Levels& levels);
  /// For a resting tag, every kUpkeepPeriod. False when it can be forgotten.
  bool keepUp(Time now);
  static constexpr Duration kUpkeepPeriod = 10s;
  /// A weak tag that lies near a portal is heard only now and then.
  static constexpr Duration kParkedMemory = 5min;

  /// False for one that is known only from the journal, or is about to have its first read.
  bool wasHeard() const { return last_read_ != kLongAgo; }
  /// Keeps only whether it was sighted, and its last pass.
  void forgetSignal();
  void recall(const Pass& pass) { last_pass_ = {pass.end, kUnheard, pass.direction}; }
  /// For a new visit whose first read is at `time`: goes on from the one before a restart.
  void resume(Visit earlier, Time paused, Time listening_since, Time time);

  /// It comes back as a resting tag.
  static void archive(auto& self, auto& archive) {
    archive(self.epc, self.sighted, self.appeared, self.found_at_start, self.trace_, self.began_,
            self.last_read_, self.history_from_, self.last_strong_, self.last_pass_, self.level_,
            self.resting_level_, self.dwelling_, self.parked_, self.read_again_,
            self.has_strength_);
  }

 private:
  bool wakes(Time time, Side side, float dbm, const Levels& levels);
  void shift(Duration by);
  bool wasSeenComing(const Shape& shape) const;
  void noteDwelling(Time now, Verdict verdict, const Levels& levels);

  Trace trace_;
  mutable std::optional<Shape> shape_;
  Time began_ = kLongAgo;
  /// Where the trace of its present motion begins.
  Time lead_in_ = kLongAgo;
  Time last_read_ = kLongAgo;
  /// Reads before this belong to a motion that is over.
  Time history_from_ = kLongAgo;
  /// Its last read near the level at which it dwells.
  Time last_strong_ = kLongAgo;
  LastPass last_pass_;
  /// By side: the level at which it rests.
  std::array<float, 2> level_{kUnheard, kUnheard};
  RestingLevel resting_level_;
  /// A motion that starts before this is one that was sighted before a restart.
  Time sighted_until_ = kLongAgo;
  std::optional<float> dwelling_;
  AntennaSet last_antennas_ = 0;
  bool moving_ = false;
  bool parked_ = false;
  bool read_again_ = false;
  bool has_strength_ = false;
};

}  // namespace edge::cleaning
