#include "edge-agent/cases/case.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/convert.h"

namespace edge::cases {
namespace {

/// A Monday morning.
constexpr std::string_view kDefaultStart = "2026-01-05T08:00:00Z";

/// In the order of Subject::Type. The first that a line has says what it is about, so that a rule
/// may have a column named `output`.
constexpr std::array kSubjectKeys{"stream", "alert", "epcis", "output"};

std::span<const Node> linesOf(const Node& table, std::string_view key) {
  const Node* lines = table.find(key);
  return lines != nullptr ? lines->items() : std::span<const Node>();
}

Subject takeSubject(Node& line, const Subjects& subjects) {
  for (std::size_t type = 0; type < kSubjectKeys.size(); ++type) {
    const auto name = line.take(kSubjectKeys.at(type));
    if (name) return subjects.named(static_cast<Subject::Type>(type), *name);
  }
  line.fail("say what this is about, with stream, alert, epcis or output");
}

std::size_t countIn(const Node& count) {
  if (count.single.kind() != Kind::kInteger || count.single.integer() < 0 ||
      count.single.integer() > std::numeric_limits<int>::max()) {
    count.fail("expected a count, such as 1");
  }
  return static_cast<std::size_t>(count.single.integer());
}

/// Nothing can come outside the case's time, so forbidding it there would prove nothing.
void noteExpectedTime(const Node& time, Case& test) {
  const auto bound = [&](const Node& node) { return timeIn(node, test.notation); };
  if (bound(time.items().front()) > test.until) time.fail("this is after `until`");
  const Time last = bound(time.items().back());
  if (last < test.begins()) time.fail("this is before the case begins");
  test.latest = std::max(test.latest, last);
}

Expectation readExpectation(Node line, bool forbidden, Case& test, const Subjects& subjects) {
  const Subject subject = takeSubject(line, subjects);
  std::optional<std::size_t> exactly;
  if (forbidden) {
    exactly = 0;
  } else if (const auto count = line.take("exactly")) {
    exactly = countIn(*count);
  }
  if (subject.type == Subject::Type::kOutput && line.find("state") == nullptr) {
    line.parts.push_back({.where = line.where, .key = "state", .single = Value::ofBoolean(true)});
  }
  Pattern pattern(line, subjects.fieldsOf(subject), test.notation);
  if (const Node* time = line.find("time")) noteExpectedTime(*time, test);
  return {line.where, subject, std::move(pattern), exactly};
}

Time startOf(const Node& table, const Node& root) {
  const Node* start = table.find("start") != nullptr ? table.find("start") : root.find("start");
  if (start == nullptr) return *parseTime(kDefaultStart);
  const Value text = Value::ofText(start->text());
  return start->located([&] { return convert(text, {Kind::kTime}).time(); });
}

void readGiven(Case& test, const Node& table, const Node& root, InputReader& inputs) {
  for (const Node* holder : {&root, &table}) {
    inputs.read(linesOf(*holder, "given"), test.notation, test.given);
  }
  if (test.given.empty()) throw Error(test.where, "this case is given nothing");
  std::ranges::stable_sort(test.given, {}, &Given::time);
  test.latest = test.given.back().time;
  const Node* until = table.find("until");
  if (until == nullptr) return;
  test.until = timeIn(*until, test.notation);
  if (test.given.back().time > test.until) {
    throw Error(test.given.back().where, "this comes after `until`");
  }
}

void readVerdicts(Case& test, const Node& table, const Subjects& subjects) {
  for (const bool forbidden : {false, true}) {
    for (const Node& line : linesOf(table, forbidden ? "forbid" : "expect")) {
      test.expectations.push_back(readExpectation(line, forbidden, test, subjects));
    }
  }
  for (const Node& problem : linesOf(table, "problems")) {
    if (problem.text().empty()) problem.fail("give a part of the problem's message");
    test.problems.push_back({problem.where, problem.text()});
  }
  if (test.expectations.empty() && test.problems.empty()) {
    throw Error(test.where, "this case neither expects nor forbids anything");
  }
}

}  // namespace

std::vector<Case> readCases(const std::shared_ptr<const Source>& file, const Subjects& subjects) {
  const Node root = Node::parse(file);
  root.allowOnly({"start", "given", "names", "case"});
  const auto names = Notation::namesIn(root.find("names"));
  // In TOML, whatever is written below [names] is one of them.
  for (const char* key : {"start", "given"}) {
    const Node* stray = root.find("names") != nullptr ? root.find("names")->find(key) : nullptr;
    if (stray != nullptr) throw Error(stray->key_where, fmt::format("put {} above [names]", key));
  }
  InputReader inputs(subjects);
  std::vector<Case> cases;
  for (const Node& table : linesOf(root, "case")) {
    table.allowOnly({"name", "start", "given", "until", "expect", "forbid", "problems"});
    const Node* name = table.find("name");
    if (name == nullptr || name->text().empty()) throw Error(table.where, "a case needs a name");
    Case test{name->text(), name->key_where, {startOf(table, root), names}};
    readGiven(test, table, root, inputs);
    readVerdicts(test, table, subjects);
    cases.push_back(std::move(test));
  }
  if (cases.empty()) throw Error({file, 1, 1}, "the file has no [[case]]");
  return cases;
}

}  // namespace edge::cases
