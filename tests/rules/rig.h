#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/reader_names.h"
#include "rules/engine.h"
#include "tests/support/support.h"

namespace edge::rules {

/// Every Rig has these, in a file of their own.
inline constexpr std::string_view kSampleStreams = R"(
  CREATE STREAM a (k TEXT, n INTEGER, x REAL);
  CREATE STREAM b (k TEXT, n INTEGER, x REAL);
  CREATE STREAM c (k TEXT, n INTEGER, x REAL);
  CREATE STREAM d (k TEXT, n INTEGER, x REAL);)";

/// An engine with rule text and short recording lines going in, and rows coming out as text.
/// Times are in seconds from test::at(0).
class Rig final : private EventSink, private EmitTargets {
 public:
  /// `rules` is the file rules.sql. Throws Error.
  explicit Rig(std::string_view rules, Calendar calendar = {},
               std::vector<std::string> places = {});
  ~Rig() override;

  /// Takes lines such as `1.5 a k=door n=3 end=1`, with `;` or a newline between them. Each is a
  /// time, a stream and the other members of a recording line. A value has no spaces, and is JSON
  /// or else text. A time alone lets time pass. Throws Error.
  Rig& feed(std::string_view lines);

  /// Lets time run on until nothing is pending.
  Rig& finish();

  std::string saved() const;
  Engine::Restored restore(std::string_view saved, bool reads_were_lost = false);
  /// Lets time pass to `seconds` as for an agent that was not running.
  Rig& downUntil(double seconds);

  /// All of a rule's rows so far, as `time: value value, time: value value`. An uncertain row ends
  /// in ` ?`.
  std::string rows(std::string_view rule = "r") const;
  /// The same, with `time [start end]:` for `time:`.
  std::string spans(std::string_view rule = "r") const;
  /// As `name TYPE, name TYPE`.
  std::string columns(std::string_view rule = "r") const;

  /// The rows of all rules, in the order they came.
  const std::vector<OwnedEvent>& output() const { return output_; }
  /// A line for each EMIT that ran: `time Target [state] [key] (name=value ...)`.
  /// A confirmed alarm's begins with `still`.
  const std::string& emitted() const { return emitted_; }
  const std::vector<EmitClause>& clauses() const { return clauses_; }
  const std::vector<std::string>& problems() const { return problems_; }
  std::uint64_t counted(std::string_view counter) { return counters_[counter].total(); }

  Engine& engine() { return *engine_; }
  const Catalog& catalog() const { return catalog_; }
  StreamId stream(std::string_view name) const { return catalog_.find(name).value(); }

 private:
  void onEvent(const Event& event) override;
  std::unique_ptr<Emitter> bind(const EmitClause& clause) override;
  void feedLine(const std::string& line);
  std::string describe(std::string_view rule, bool with_spans) const;

  Catalog catalog_;
  Calendar calendar_;
  Counters counters_;
  ReaderNames readers_;
  std::vector<OwnedEvent> output_;
  std::string emitted_;
  std::vector<EmitClause> clauses_;
  std::vector<std::string> problems_;
  std::unique_ptr<Engine> engine_;
};

/// A real always has a point, a time is `@seconds`, and text has no quotes.
std::string show(const Value& value);
std::string showSeconds(Time time);
/// As Rig::spans() or Rig::rows() gives one row.
std::string showRow(const OwnedEvent& row, bool with_span);

/// Rig::rows() and Rig::spans() of the rule `select`, once `lines` are fed and time has run on.
/// More statements may follow the rule after a `;`. An Error gives its text instead.
std::string rowsOf(std::string_view select, std::string_view lines);
std::string spansOf(std::string_view select, std::string_view lines);

/// The text of the Error with which the rule `select` is refused, without its place.
std::string refusalOf(std::string_view select);

bool mentions(std::string_view text, std::string_view part);

/// `count` copies of `text`, with the copy's number for each `#`.
std::string repeated(std::string_view text, int count);

struct Example {
  const char* given;
  const char* expected;
};

/// Each expression has the value that show() gives.
void checkValues(std::initializer_list<Example> examples, const Calendar& calendar = {});
/// Each rule is refused with a message that has the expected text in it.
void checkRefusals(std::initializer_list<Example> examples);

}  // namespace edge::rules
