#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/archive.h"
#include "core/calendar.h"
#include "core/catalog.h"
#include "core/counters.h"
#include "core/emit.h"
#include "core/error.h"
#include "core/event.h"
#include "core/problems.h"
#include "core/table_change.h"

namespace edge::rules {

/// A table that is declared `FROM 'path'`.
struct TableFile {
  /// It lives as long as the engine.
  const Schema* table = nullptr;
  /// As the rule file spells it.
  std::string path;
  Location where;
  /// The positions of its PRIMARY KEY; none when it has none.
  std::vector<std::size_t> key;
};

/// The counts are since the engine was made.
struct RuleStats {
  std::string name;
  /// The statement as it was written. It lives as long as the engine.
  std::string_view text;
  /// The events that passed the conditions which are checked before a rule is troubled.
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  std::size_t state_bytes = 0;
  /// How often it dropped state or a row for want of MEMORY.
  std::uint64_t drops = 0;
  /// The time that it has taken in all, estimated from a sample. Zero without a stopwatch.
  std::chrono::nanoseconds cost{};
  /// The thread that runs it, counted from 0.
  std::size_t worker = 0;
};

struct TableStats {
  /// It lives as long as the engine.
  const Schema* table = nullptr;
  std::size_t rows = 0;
  std::size_t state_bytes = 0;
};

/// Runs a site's rules over events that come in order of `time`. It does no I/O and reads no
/// clock: its present is the latest time it has been given. A timer fires at its exact deadline,
/// before events of that time. Only one thread may use it, and no callback may call back into it.
class Engine {
 public:
  /// Everything referred to outlives the engine.
  struct Context {
    /// Gains the declared streams, and one stream for each rule.
    Catalog& catalog;
    EmitTargets& targets;
    const Calendar& calendar;
    Counters& counters;
    ProblemSink problems;
    /// By name, the fields of built-in streams whose values are all known beforehand. A rule that
    /// asks for another gets a warning.
    std::map<std::string, std::vector<std::string>> known_values{};
    /// Their names by PlaceId, so that saved rows keep their places when those are renumbered.
    std::vector<std::string> places{};
    /// A steady clock for RuleStats::cost, if that is wanted. No result depends on it.
    std::function<std::chrono::nanoseconds()> stopwatch{};
    /// Rules to try beside the files', or instead of those of their names. A SELECT serves as one.
    std::shared_ptr<const Source> draft{};
    /// Whether the Emitter of a clause may call pack() or unpack().
    std::function<bool(const EmitClause&)> may_pack{};
    /// While the rules are spread: is told, in turn with what they give, that every timer up to a
    /// time has fired.
    std::function<void(Time)> on_reached{};
  };

  struct Restored {
    /// The rules that start empty because they are new or changed, in the order they run.
    std::vector<std::string> changed;
    /// Of rows of tables that could not be kept.
    std::vector<std::string> warnings;
  };

  /// Parses, checks and plans the rule files. Throws Error, pointing at the first fault.
  Engine(std::span<const std::shared_ptr<const Source>> files, Context context);
  ~Engine();

  /// The rules' names, in the order they run.
  std::vector<std::string> ruleNames() const;

  /// The last rule of Context::draft.
  const std::string& draftName() const;

  /// What is allowed but probably not meant, each as `file:line:column: what`.
  const std::vector<std::string>& warnings() const;

  /// What is in order but worth knowing, in the same form.
  std::vector<std::string> notes() const;

  /// The plan of one of ruleNames(), and what bounds its state, as lines for a person.
  std::string explain(std::string_view rule) const;

  /// The engine reads no file: its owner does, and calls apply().
  std::vector<TableFile> tableFiles() const;

  /// Those that apply() takes. Field::required marks keys too.
  std::vector<const Schema*> tables() const;

  /// Whether a rule inserts into one of tables().
  bool insertsInto(const Schema& table) const;

  /// The bytes of state that rules and tables hold, by the estimate that budgets use.
  std::size_t stateSize() const;

  /// In the order they run.
  std::vector<RuleStats> stats() const;
  /// Of the built-in tables of zones, only those that a rule reads.
  std::vector<TableStats> tableStats() const;
  /// A page of a table, the rows written longest ago first. Throws Error when there is no such
  /// table.
  std::vector<std::vector<Value>> tableRows(std::string_view table, std::size_t skipped,
                                            std::size_t most) const;

  /// Hands `sink` each event of `stream`, whether pushed or made by a rule, before any rule sees
  /// it.
  void listen(StreamId stream, EventSink& sink);

  /// False when no rule, table or listener wants `stream`, so its events need not be built.
  bool wants(StreamId stream) const;

  void push(const Event& event);

  /// Throws Error, without a location, and changes nothing when any part of `change` is wrong.
  void apply(const TableChange& change);

  /// Changes the built-in table `contents` once the present event has been through all the rules.
  /// Unlike the other calls, an Emitter may make these two.
  void pack(const Epc& parent, std::span<const Epc> children);
  /// No children means all that the parent holds.
  void unpack(const Epc& parent, std::span<const Epc> children);

  /// Tells of each change to `contents`. The parent is empty when the child was taken out.
  void watchContents(std::function<void(const Epc& child, const Epc& parent)> watcher);

  /// While a stream is impaired its silence proves nothing: a row that rests on the absence of
  /// its events at any moment of that time is `uncertain`. It takes effect at the present.
  void setImpaired(StreamId stream, bool impaired);

  void advanceTo(Time now);

  /// Before advancing over downtime: of its ticks up to `now`, a rule `FROM EVERY` gets only the
  /// latest.
  void skipTicksTo(Time now);

  /// No more input will come: rules `FROM EVERY` stop, so that nextDeadline() can become kNever.
  void stopClocks();

  /// The next time at which advanceTo() could give a row, or kNever.
  Time nextDeadline() const;

  /// Lets the engine spread its rules over up to so many threads while they are busy, by what each
  /// costs. It needs a stopwatch. Listeners and emitters are then still called on the caller's
  /// thread, with the same rows in the same order, but later: by flush() at the latest.
  void allowWorkers(std::size_t workers);
  /// Places them as given, by group, at once: for tests.
  void placeGroups(const std::function<std::size_t(std::size_t group)>& worker_of);
  bool isSpread() const;
  /// Comes before a change of the calendar, and before any call that looks at state.
  void flush();
  /// The placement for so many workers, and its reasons, as lines for a person.
  std::string explainPlacement(std::size_t workers) const;

  /// The present, impairments, tables and every rule's state. Equal state gives equal bytes.
  void save(ArchiveWriter& out) const;
  /// For a fresh engine, whose rules may differ from those that were saved. It emits nothing, and
  /// does not call the watcher of `contents`. With `reads_were_lost`, each rule that restsOnReads()
  /// starts empty too, and is not listed as changed. What a rule that starts empty concludes from
  /// a silence before the present is `uncertain`. Throws Error for damaged bytes, after which the
  /// engine is of no use.
  Restored restore(ArchiveReader& in, bool reads_were_lost);

  /// The tables alone, the built-in ones too.
  void saveTables(ArchiveWriter& out) const;
  /// Replaces their rows, as restore() would. The present stays as it is, and so does a declared
  /// table that was not saved.
  void restoreTables(ArchiveReader& in);

  /// How much history gives a rule, with those that feed it, the state that it would have had.
  /// None when no amount is sure to.
  std::optional<Duration> reach(std::string_view rule) const;
  /// Whether it reads `read`, itself or through other rules.
  bool restsOnReads(std::string_view rule) const;
  /// While history is gone through, which has no reads, such rules give no rows.
  void setReadsWithheld(bool withheld);
  /// Replaces a rule's state with that in an engine of the same rules at the same present, or
  /// throws Error. What it concludes from a silence before `other` began is `uncertain`.
  void adopt(std::string_view rule, const Engine& other);

  /// Calls Emitter::confirm for each alarm that stands raised.
  void confirmAlarms();

 private:
  class Runtime;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace edge::rules
