#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cleaning/presence.h"
#include "core/archive.h"
#include "core/catalog.h"
#include "core/counters.h"
#include "core/event.h"
#include "core/observation.h"
#include "core/place.h"
#include "core/problems.h"
#include "core/reader_names.h"
#include "core/settings.h"

namespace edge::cleaning {

class Layout;

/// Turns raw reads, inputs and readings into arrivals, departures, sightings, passes, loads and
/// samples. It does no I/O and reads no clock.
///
/// Its present is the latest time it has been given, by an input or by advanceTo(). Each event
/// carries the present as `time`, so events leave in order. Deadlines fire at their exact time,
/// before inputs of that time, so the output does not depend on how calls are batched. An input
/// from before the present is a stalled reader's backlog, and keeps its own time.
class Cleaner {
 public:
  /// Everything referred to outlives the cleaner.
  struct Context {
    ReaderNames& readers;
    Counters& counters;
    EventSink& sink;
    ProblemSink problems;
    /// Differs at each start of the agent, so that load ids never repeat.
    std::string run_id;
  };

  /// Reads the tables of the site file that concern cleaning. Throws Error.
  Cleaner(const Setting& site, Context context);
  ~Cleaner();

  /// True when two site files say the same in every table that cleaning reads.
  static bool sameSettings(const Setting& a, const Setting& b);

  /// The zones and portals, by PlaceId.
  const std::vector<Place>& places() const;
  const Layout& layout() const;

  /// None when the tag is in no zone. An arrival that waits behind an undecided pass counts.
  std::optional<Presence> presenceOf(const Epc& epc) const;
  /// Adds one slice of the tags in zones to `found`, and gives true if there are more. Slices count
  /// from 0 and are quick, so inputs can go on between them; a tag that comes or goes meanwhile may
  /// be missed.
  bool listPresent(std::size_t slice, std::vector<Presence>& found) const;

  /// True when `stream` may be missing events, because a reader, antenna or sensor that feeds it
  /// is down. It changes only in onHealth() and onClock().
  bool isImpaired(StreamId stream) const;

  /// Whether to produce the `evidence` stream, which costs more than the verdicts it explains. It
  /// is off at first, and changes no other stream.
  void wantEvidence(bool wanted);

  void onReads(std::span<const Read> reads);
  void onInput(const Input& input);
  void onReading(const Reading& reading);
  void onHealth(const Health& health);
  void onClock(const ClockChange& change);

  /// Notes that `child` is now packed in `parent`, or in nothing when `parent` is empty. It gives
  /// no event, so the sink may call it, and counts from the next microsecond.
  void setParent(const Epc& child, const Epc& parent);

  /// Notes that all that `reader` heard up to `progress` has been passed in: its silence counts
  /// only that far. A reader that is given no progress, as in a recording, keeps up with the
  /// present unless it is down.
  void setProgress(ReaderId reader, Time progress);

  void advanceTo(Time now);

  /// The next time at which advanceTo() could have something to do, or kNever.
  Time nextDeadline() const;

  /// Notes that the recording has ended. What is concluded from the silence after this is
  /// uncertain, and the caller goes on calling advanceTo() until nextDeadline() is kNever.
  void endOfInput();

  /// The agent is stopping: decides the loads that are still open, marking them partial. Tags in
  /// zones do not depart.
  void flush();

  /// Writes all that it knows and has yet to report, but for raw reads that are still undecided,
  /// and for who is down.
  void save(ArchiveWriter& archive) const;
  /// Takes what save() wrote, into a cleaner that has been given nothing. Its site may differ. It
  /// gives no event. Throws Error for damaged bytes or a newer format, and is then as it was.
  void restore(ArchiveReader& archive);
  /// Takes one of the events that were given after that snapshot, in order, so that it is not given
  /// again. It gives no event, and ignores streams other than its own. setParent() may be called
  /// in between. Throws Error for an event that lacks its stream's fields.
  ///
  /// The onClock() of the start comes next. It gives what was decided and never reported, and the
  /// departures from zones that are gone. The time up to it was not listened to.
  void recall(const Event& event);

 private:
  class Stages;
  std::unique_ptr<Stages> stages_;
};

}  // namespace edge::cleaning
