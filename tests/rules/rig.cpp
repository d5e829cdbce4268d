#include "tests/rules/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/recording/parse.h"

namespace edge::rules {
namespace {

std::string showAll(std::span<const Value> values, std::string_view separator) {
  std::string text;
  for (const Value& value : values) {
    if (&value != values.data()) text += separator;
    text += show(value);
  }
  return text;
}

class EmitLog final : public Emitter {
 public:
  EmitLog(EmitClause clause, std::string& log) : clause_(std::move(clause)), log_(log) {}

  void emit(const Match& match) override {
    log_ += showSeconds(match.row.time) + " " + clause_.target;
    if (match.state == Match::State::kRaised) log_ += " raised";
    if (match.state == Match::State::kCleared) log_ += " cleared";
    if (!match.key.empty()) log_ += " " + showAll(match.key, "/");
    log_ += " (";
    for (std::size_t i = 0; i < match.arguments.size(); ++i) {
      log_ += (i > 0 ? " " : "") + clause_.arguments[i].name + "=" + show(match.arguments[i]);
    }
    log_ += ")\n";
  }

  void confirm(const Match& raise) override {
    log_ += "still ";
    emit(raise);
  }

 private:
  EmitClause clause_;
  std::string& log_;
};

std::string jsonTime(const std::string& seconds) {
  return '"' + formatTime(test::at(std::stod(seconds))) + '"';
}

std::string jsonMember(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  std::string value = word.substr(name.size() + 1);
  const bool is_json = value == "true" || value == "false" || value == "null" ||
                       value.find_first_of("[{\"") == 0 ||
                       value.find_first_not_of("-.0123456789") == std::string::npos;
  if (name == "start" || name == "end") {
    value = jsonTime(value);
  } else if (!is_json) {
    value = '"' + value + '"';
  }
  return fmt::format(R"(,"{}":{})", name, value);
}

std::string ruleOf(std::string_view select) { return fmt::format("CREATE RULE r AS {};", select); }

}  // namespace

Rig::Rig(std::string_view rules, Calendar calendar, std::vector<std::string> places)
    : calendar_(std::move(calendar)) {
  const std::vector files{
      std::make_shared<const Source>(Source{"streams.sql", std::string(kSampleStreams)}),
      std::make_shared<const Source>(Source{"rules.sql", std::string(rules)})};
  const auto note = [this](std::string_view line) { problems_.emplace_back(line); };
  const auto stopwatch = [shown = 0us]() mutable { return shown += 1us; };
  engine_ = std::make_unique<Engine>(
      files, Engine::Context{
                 catalog_, *this, calendar_, counters_, note, {}, std::move(places), stopwatch});
  for (const std::string& rule : engine_->ruleNames()) engine_->listen(stream(rule), *this);
}

Rig::~Rig() = default;

Rig& Rig::feed(std::string_view lines) {
  std::string text(lines);
  std::ranges::replace(text, ';', '\n');
  std::istringstream input(text);
  for (std::string line; std::getline(input, line);) feedLine(line);
  return *this;
}

void Rig::feedLine(const std::string& line) {
  std::istringstream words(line);
  std::string seconds;
  std::string name;
  if (!(words >> seconds)) return;
  if (!(words >> name)) {
    engine_->advanceTo(test::at(std::stod(seconds)));
    return;
  }
  std::string json = fmt::format(R"({{"stream":"{}","time":{})", name, jsonTime(seconds));
  for (std::string word; words >> word;) json += jsonMember(word);
  const auto observation =
      std::get<Observation>(recording::parseLine(json + "}", catalog_, readers_));
  if (const auto* change = std::get_if<TableChange>(&observation)) {
    engine_->advanceTo(change->time);
    engine_->apply(*change);
  } else {
    engine_->push(std::get<OwnedEvent>(observation).view());
  }
}

Rig& Rig::finish() {
  for (Time last = kLongAgo, due; (due = engine_->nextDeadline()) != kNever; last = due) {
    if (due <= last) throw Error("a deadline did not pass: " + showSeconds(due));
    engine_->advanceTo(due);
  }
  return *this;
}

std::string Rig::saved() const {
  ArchiveWriter out;
  engine_->save(out);
  return out.take();
}

Engine::Restored Rig::restore(std::string_view saved, bool reads_were_lost) {
  ArchiveReader in(saved);
  return engine_->restore(in, reads_were_lost);
}

Rig& Rig::downUntil(double seconds) {
  const auto impair_all = [this](bool impaired) {
    for (std::size_t stream = 0; stream < catalog_.size(); ++stream) {
      engine_->setImpaired(static_cast<StreamId>(stream), impaired);
    }
  };
  impair_all(true);
  engine_->skipTicksTo(test::at(seconds));
  engine_->advanceTo(test::at(seconds));
  impair_all(false);
  return *this;
}

std::string Rig::rows(std::string_view rule) const { return describe(rule, false); }
std::string Rig::spans(std::string_view rule) const { return describe(rule, true); }

std::string Rig::describe(std::string_view rule, bool with_spans) const {
  std::string text;
  for (const OwnedEvent& row : output_) {
    if (row.stream == stream(rule)) text += (text.empty() ? "" : ", ") + showRow(row, with_spans);
  }
  return text;
}

std::string Rig::columns(std::string_view rule) const {
  std::string text;
  for (const Field& field : catalog_[stream(rule)].fields) {
    text += (text.empty() ? "" : ", ") + field.name + " " + typeName(field.type);
  }
  return text;
}

void Rig::onEvent(const Event& event) { output_.push_back(OwnedEvent::copyOf(event)); }

std::unique_ptr<Emitter> Rig::bind(const EmitClause& clause) {
  clauses_.push_back(clause);
  return std::make_unique<EmitLog>(clause, emitted_);
}

std::string showSeconds(Time time) { return fmt::format("{}", toSeconds(time - test::at(0))); }

std::string show(const Value& value) {
  switch (value.kind()) {
    case Kind::kNull:
      return "NULL";
    case Kind::kBoolean:
      return value.boolean() ? "true" : "false";
    case Kind::kInteger:
      return std::to_string(value.integer());
    case Kind::kReal: {
      const std::string text = fmt::format("{:.7g}", value.real());
      return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    case Kind::kTime:
      return "@" + showSeconds(value.time());
    case Kind::kDuration:
      return fmt::format("{}s", toSeconds(value.duration()));
    case Kind::kText:
      return std::string(value.text());
    case Kind::kEpc:
      return value.epc().text();
    case Kind::kList:
      return "[" + showAll(value.list(), ",") + "]";
    case Kind::kObject:
      break;
  }
  std::string text;
  for (const Member& member : value.object()) {
    text += (text.empty() ? "" : ",") + member.name + ":" + show(member.value);
  }
  return "{" + text + "}";
}

std::string showRow(const OwnedEvent& row, bool with_span) {
  const std::string span = fmt::format(" [{} {}]", showSeconds(row.start), showSeconds(row.end));
  return fmt::format("{}{}: {}{}", showSeconds(row.time), with_span ? span : "",
                     showAll(row.fields, " "), row.uncertain ? " ?" : "");
}

std::string rowsOf(std::string_view select, std::string_view lines) {
  try {
    return Rig(ruleOf(select)).feed(lines).finish().rows();
  } catch (const Error& error) {
    return error.what();
  }
}

std::string spansOf(std::string_view select, std::string_view lines) {
  try {
    return Rig(ruleOf(select)).feed(lines).finish().spans();
  } catch (const Error& error) {
    return error.what();
  }
}

std::string refusalOf(std::string_view select) {
  const std::string error = test::errorOf([&] { const Rig rig(ruleOf(select)); });
  return error.starts_with("rules.sql:") ? error.substr(error.find(": ") + 2) : error;
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string repeated(std::string_view text, int count) {
  std::string copies;
  for (int copy = 0; copy < count; ++copy) {
    for (const char letter : text) {
      if (letter == '#') {
        copies += std::to_string(copy);
      } else {
        copies += letter;
      }
    }
  }
  return copies;
}

void checkValues(std::initializer_list<Example> examples, const Calendar& calendar) {
  for (const Example& example : examples) {
    const std::string expression = example.given;
    CAPTURE(expression);
    std::string value;
    try {
      Rig rig(ruleOf("SELECT " + expression + " AS v FROM a"), calendar);
      value = show(rig.feed("0 a").output().at(0).fields.at(0));
    } catch (const Error& error) {
      value = error.what();
    }
    CHECK(value == std::string(example.expected));
  }
}

void checkRefusals(std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    const std::string refusal = refusalOf(example.given);
    CHECK_MESSAGE(mentions(refusal, example.expected), std::string(example.given), " gave ",
                  refusal);
  }
}

}  // namespace edge::rules
