#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  };

  /// Parses, checks and plans the rule files. Throws Error, pointing at the first fault.
  Engine(std::span<const std::shared_ptr<const Source>> files, Context context);
  ~Engine();

  /// The rules' names, in the order they run.
  std::vector<std::string> ruleNames() const;

  /// What is allowed but probably not meant, each as `file:line:column: what`.
  const std::vector<std::string>& warnings() const;

  /// The plan of one of ruleNames(), and what bounds its state, as lines for a person.
  std::string explain(std::string_view rule) const;

  /// The engine reads no file: its owner does, and calls apply().
  std::vector<TableFile> tableFiles() const;

  /// Those that apply() takes. Field::required marks keys too.
  std::vector<const Schema*> tables() const;

  /// The bytes of state that rules and tables hold, by the estimate that budgets use.
  std::size_t stateSize() const;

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

  /// No more input will come: rules `FROM EVERY` stop, so that nextDeadline() can become kNever.
  void stopClocks();

  /// The next time at which advanceTo() could give a row, or kNever.
  Time nextDeadline() const;

 private:
  class Runtime;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace edge::rules
