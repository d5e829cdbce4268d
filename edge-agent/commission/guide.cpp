#include "edge-agent/commission/guide.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "edge-agent/commission/hearing.h"
#include "edge-agent/commission/report.h"
#include "edge-agent/wording.h"
#include "readers/reporter.h"

namespace edge::commission {
namespace {

/// How soon a key is noticed.
constexpr Duration kGlance = 20ms;
/// More than a dial and a slow set-up take.
constexpr Duration kLongestConnect = 20s;
/// Of a tag at rest only the last moments count, as it was on its way before.
constexpr Duration kStillTime = 2s;
/// Not every driver tells how far it has reported.
constexpr Duration kLongestCatchUp = 1500ms;
constexpr Duration kFlashLength = 500ms;
constexpr int kTriesToFindTag = 3;

/// A step's reports are sorted when it ends, so none need wait to be put in order.
Site withoutDelay(Site site) {
  site.max_delay = {};
  return site;
}

}  // namespace

Guide::Guide(const Site& site, const Plan& plan, Options options, std::stop_token stop)
    : plan_(plan),
      options_(std::move(options)),
      stop_(std::move(stop)),
      intake_(withoutDelay(site), listener_, counters_),
      notes_{.tag = options_.tag, .outcomes = {plan.steps.size(), std::nullopt}} {}

Notes Guide::run() {
  makeOutputsSafe();
  connect();
  if (std::ranges::any_of(plan_.readersInUse(), [this](ReaderId it) { return isUp(it); })) {
    Terminal::say(
        fmt::format("\n{}. Press Enter when one is done, or type s to skip it, b to go "
                    "back or q to quit.",
                    counted(plan_.steps.size(), "step")));
    notes_.finished = prepareTag() && takeSteps();
  }
  noteHealth();
  makeOutputsSafe();
  intake_.stop();
  return std::move(notes_);
}

void Guide::connect() {
  const std::vector<ReaderId> readers = plan_.readersInUse();
  Terminal::say(fmt::format("Connecting to {}...", counted(readers.size(), "reader")));
  intake_.beGuest();
  intake_.start();
  const auto has_answered = [this](ReaderId reader) {
    const auto found = intake_.health().find(plan_.readers[reader]);
    return found != intake_.health().end() && !readers::Reporter::isWaiting(found->second);
  };
  listenUntil(currentTime() + kLongestConnect,
              [&] { return std::ranges::all_of(readers, has_answered); });
}

bool Guide::prepareTag() {
  if (plan_.steps.front().kind == Step::Kind::kFlash) return true;
  const auto take_census = [this] {
    Terminal::say("  listening...");
    listener_.begin(currentTime(), {});
    const bool is_whole = listenUntil(currentTime() + kStillTime, [] { return false; });
    return is_whole ? listener_.census() : Census();
  };
  const Answer cleared =
      instruct("\nStop all traffic, and take the test tag away from the antennas.");
  if (cleared == Answer::kQuit) return false;
  // Without it the test tag cannot be told from those that lie about.
  if (cleared == Answer::kDone || notes_.tag.empty()) {
    notes_.background = take_census();
    Terminal::say(fmt::format("  {} in view", counted(notes_.background.size(), "tag")));
  }
  for (int tries = 0; notes_.tag.empty() && tries < kTriesToFindTag; ++tries) {
    const char* which = tries == 0 ? "any" : "another";
    if (instruct(fmt::format("\nHold the test tag close to {} antenna, and keep it there.",
                             which)) == Answer::kQuit) {
      return false;
    }
    notes_.tag = newcomerOf(notes_.background, take_census());
    Terminal::say(notes_.tag.empty() ? "  no new tag was heard"
                                     : "  the test tag is " + notes_.tag.text());
  }
  if (notes_.tag.empty()) Terminal::say("Try another tag, or name this one with --tag.");
  return !notes_.tag.empty();
}

bool Guide::takeSteps() {
  for (std::size_t index = 0; index < plan_.steps.size();) {
    const Step& step = plan_.steps[index];
    Terminal::say(fmt::format("\n[{}/{}] {}", index + 1, plan_.steps.size(), step.title));
    const Time start = currentTime();
    Outcome outcome;
    Answer answer = Answer::kSkip;
    if (!missingReader(step, start)) {
      answer = step.kind == Step::Kind::kFlash ? flash(plan_.lamps[step.subject], outcome)
                                               : measure(step, outcome);
    }
    if (answer == Answer::kQuit) return false;
    if (answer == Answer::kBack) {
      // The steps of a reader that is down would only lead here again.
      while (index > 0) {
        --index;
        if (!missingReader(plan_.steps[index], currentTime())) break;
      }
      continue;
    }
    if (const auto reader = missingReader(step, start)) {
      Terminal::say(fmt::format("  not done: the reader {} was down", plan_.readers[*reader]));
    } else if (answer == Answer::kDone) {
      Terminal::say("  " + describeOutcome(plan_, step, outcome));
      notes_.outcomes[index] = std::move(outcome);
    }
    ++index;
  }
  return true;
}

Guide::Answer Guide::measure(const Step& step, Outcome& outcome) {
  if (!step.preparation.empty()) {
    if (const Answer ready = instruct(step.preparation); ready != Answer::kDone) return ready;
  }
  listener_.begin(currentTime(), notes_.tag);
  if (const Answer done = instruct(step.instruction); done != Answer::kDone) return done;
  const Time end = currentTime();
  catchUp();
  outcome = listener_.outcomeSince(step.kind == Step::Kind::kWalk ? kLongAgo : end - kStillTime);
  return stop_.stop_requested() ? Answer::kQuit : Answer::kDone;
}

Guide::Answer Guide::flash(const Lamp& lamp, Outcome& outcome) {
  const auto is_given = [](Answer it) { return it == Answer::kYes || it == Answer::kNo; };
  // It may be a gate, so it never moves without an answer.
  const Answer safe = ask(fmt::format("Is {} {} now? Once you answer, it will go on and off.",
                                      lamp.name, lamp.safe_on ? "on" : "off"),
                          [] {});
  if (!is_given(safe)) return safe;
  bool level = lamp.safe_level;
  Time next_switch = currentTime();
  const Answer flashed = ask(fmt::format("Is {} going on and off?", lamp.name), [&] {
    if (currentTime() < next_switch) return;
    next_switch = currentTime() + kFlashLength;
    level = !level;
    intake_.setOutput(lamp.port, level);
  });
  intake_.setOutput(lamp.port, lamp.safe_level);
  outcome.looked_safe = safe == Answer::kYes;
  outcome.flashed = flashed == Answer::kYes;
  return is_given(flashed) ? Answer::kDone : flashed;
}

Guide::Answer Guide::instruct(const std::string& instruction) {
  terminal_.prompt(fmt::format("{} [{}]", instruction,
                               options_.pace ? formatDuration(*options_.pace) : "Enter"));
  return awaitAnswer(false, [] {});
}

Guide::Answer Guide::ask(const std::string& question, const std::function<void()>& meanwhile) {
  terminal_.prompt(question + " [y/n]");
  return awaitAnswer(true, meanwhile);
}

Guide::Answer Guide::awaitAnswer(bool is_question, const std::function<void()>& meanwhile) {
  using enum Answer;
  static const std::map<std::string, Answer> kWords{
      {"", kDone},     {"y", kYes},  {"yes", kYes},   {"n", kNo},   {"no", kNo},    {"s", kSkip},
      {"skip", kSkip}, {"b", kBack}, {"back", kBack}, {"q", kQuit}, {"quit", kQuit}};
  const Time deadline = options_.pace && !is_question ? currentTime() + *options_.pace : kNever;
  std::optional<Answer> answer;
  const bool went_on = listenUntil(deadline, [&] {
    meanwhile();
    if (const auto line = terminal_.takeLine()) {
      if (const auto word = kWords.find(*line); word != kWords.end()) answer = word->second;
      const bool fits = is_question ? answer != kDone : answer != kYes && answer != kNo;
      if (!fits) answer.reset();
      if (!answer)
        Terminal::say(is_question ? "Type y, n, s, b or q." : "Press Enter, or type s, b or q.");
    } else if (terminal_.hasEnded() && deadline == kNever) {
      answer = options_.pace ? kSkip : kQuit;
    }
    return answer.has_value();
  });
  return went_on ? answer.value_or(kDone) : kQuit;
}

bool Guide::listenUntil(Time deadline, const std::function<bool()>& is_over) {
  while (!stop_.stop_requested() && currentTime() < deadline && !is_over()) {
    intake_.poll(currentTime() + kGlance, stop_);
  }
  return !stop_.stop_requested();
}

void Guide::catchUp() {
  const Time now = currentTime();
  const std::vector<ReaderId> readers = plan_.readersInUse();
  const auto is_level = [&](ReaderId it) { return !isUp(it) || listener_.hasCaughtUp(it, now); };
  listenUntil(now + kLongestCatchUp, [&] { return std::ranges::all_of(readers, is_level); });
}

bool Guide::isUp(ReaderId reader) const {
  const auto found = intake_.health().find(plan_.readers[reader]);
  return found != intake_.health().end() && found->second.state != Health::kDown;
}

std::optional<ReaderId> Guide::missingReader(const Step& step, Time start) const {
  for (const ReaderId reader : step.readers) {
    const auto loss = listener_.losses().find(plan_.readers[reader]);
    if (!isUp(reader) || (loss != listener_.losses().end() && loss->second.time > start)) {
      return reader;
    }
  }
  return std::nullopt;
}

void Guide::makeOutputsSafe() {
  for (const Lamp& lamp : plan_.lamps) intake_.setOutput(lamp.port, lamp.safe_level);
}

void Guide::noteHealth() {
  for (const ReaderId reader : plan_.readersInUse()) {
    if (isUp(reader) || stop_.stop_requested()) continue;
    notes_.down[plan_.readers[reader]] = "it did not answer";
  }
  for (const auto& [source, health] : intake_.health()) {
    if (health.state == Health::kDown) notes_.down[source] = health.reason;
  }
  for (const auto& [source, health] : listener_.losses()) notes_.lost[source] = health.reason;
}

}  // namespace edge::commission
