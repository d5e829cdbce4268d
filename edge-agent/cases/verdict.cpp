#include "edge-agent/cases/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace edge::cases {
namespace {

constexpr std::size_t kMostResultsShown = 5;

Time timeOfResult(const Value& result) { return memberOf(result, "time").time(); }

class Judge {
 public:
  Judge(const Case& test, const Outcome& outcome) : test_(test), outcome_(outcome) {}

  std::vector<std::string> judge() {
    for (const Expectation& expectation : test_.expectations) weigh(expectation);
    weighProblems();
    return std::move(lines_);
  }

 private:
  void say(const Location& where, const std::string& message) {
    lines_.emplace_back(Error(where, message).what());
  }

  void weigh(const Expectation& expectation) {
    const auto found = outcome_.results.find(expectation.subject);
    std::span<const Value> results;
    if (found != outcome_.results.end()) results = found->second;
    std::vector<Value> matching;
    std::vector<Value> others;
    for (const Value& result : results) {
      (expectation.pattern.matches(result) ? matching : others).push_back(result);
    }
    const std::size_t wanted = expectation.exactly.value_or(1);
    if (matching.size() == wanted || (matching.size() > wanted && !expectation.exactly)) return;

    const std::string title = expectation.subject.title();
    if (wanted == 0) {
      say(expectation.where, fmt::format("{} is forbidden, but came", title));
    } else if (!matching.empty()) {
      say(expectation.where, fmt::format("{} was expected exactly {} time{}, but matched {}", title,
                                         wanted, wanted == 1 ? "" : "s", matching.size()));
    } else {
      say(expectation.where, fmt::format("{} was expected, but {}", title,
                                         others.empty() ? "none came" : "none matches"));
    }
    showResults(matching);
    if (matching.size() < wanted && !others.empty()) showNearest(expectation.pattern, others);
  }

  void showResults(std::span<const Value> results) {
    for (const Value& result : results.first(std::min(results.size(), kMostResultsShown))) {
      lines_.push_back(fmt::format("  at {}: {}", test_.notation.show(timeOfResult(result)),
                                   test_.notation.show(gistOf(result))));
    }
    if (results.size() > kMostResultsShown) {
      lines_.push_back(fmt::format("  and {} more", results.size() - kMostResultsShown));
    }
  }

  /// Without what is shown beside it, or says nothing.
  static Value gistOf(const Value& result) {
    std::vector<Member> gist;
    for (const Member& member : result.object()) {
      const std::string& name = member.name;
      if (name == "time" || name == "data" || name == "eventID" || member.value.isNull()) continue;
      if (name != "uncertain" || member.value.boolean()) gist.push_back(member);
    }
    return Value::ofObject(std::move(gist));
  }

  void showNearest(const Pattern& pattern, std::span<const Value> results) {
    const Value* nearest = nullptr;
    std::vector<std::string> fewest;
    for (const Value& result : results) {
      std::vector<std::string> differences = pattern.differences(result);
      if (nearest != nullptr && differences.size() >= fewest.size()) continue;
      nearest = &result;
      fewest = std::move(differences);
    }
    lines_.push_back(fmt::format(
        "  the {} came at {}:",
        results.size() == 1 ? "one that differs" : fmt::format("nearest of {}", results.size()),
        test_.notation.show(timeOfResult(*nearest))));
    for (const std::string& difference : fewest) lines_.push_back("    " + difference);
  }

  void weighProblems() {
    const auto tells = [](const std::string& problem, const ExpectedProblem& expected) {
      return problem.find(expected.fragment) != std::string::npos;
    };
    for (const ExpectedProblem& expected : test_.problems) {
      const auto fits = [&](const std::string& problem) { return tells(problem, expected); };
      if (std::ranges::any_of(outcome_.problems, fits)) continue;
      say(expected.where, fmt::format("no problem said {}", quote(expected.fragment)));
    }
    std::size_t shown = 0;
    for (const std::string& problem : outcome_.problems) {
      const auto fits = [&](const ExpectedProblem& expected) { return tells(problem, expected); };
      if (std::ranges::any_of(test_.problems, fits)) continue;
      if (++shown <= kMostResultsShown) lines_.push_back("problem: " + problem);
    }
  }

  const Case& test_;
  const Outcome& outcome_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> shortfalls(const Case& test, const Outcome& outcome) {
  return Judge(test, outcome).judge();
}

}  // namespace edge::cases
