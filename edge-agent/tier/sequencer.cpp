#include "edge-agent/tier/sequencer.h"

#include <algorithm>

#include "core/overloaded.h"

namespace edge::tier {
namespace {

/// A heartbeat can overtake the lines that it counts, which wait for the gateway's disk.
constexpr Duration kPatienceWithAGap = 500ms;
constexpr Duration kPatienceWithARequest = 2s;
/// Of a gateway that is heard all the while, and so is not going to answer.
constexpr int kMostUnanswered = 10;

}  // namespace

std::size_t Sequencer::take(Notice notice, Time now, std::size_t held) {
  const bool had_gap = highest_ > position_.seq;
  const Sequence before = position_.seq;
  const bool is_answer = std::holds_alternative<Answer>(notice);
  std::size_t repeats = 0;
  std::visit(Overloaded{
                 [&](std::vector<Line>& lines) {
                   for (Line& line : lines) repeats += takeLine(std::move(line), held) ? 0 : 1;
                 },
                 [&](Heartbeat& heartbeat) { takeHeartbeat(std::move(heartbeat)); },
                 [&](Answer& answer) { repeats = takeAnswer(std::move(answer)); },
             },
             notice);
  is_heard_since_request_ = true;
  if (!had_gap || position_.seq != before) {
    unanswered_ = 0;
    next_request_ = is_answer && had_gap ? now : now + kPatienceWithAGap;
  }
  return repeats;
}

/// Runs tell a wiped store, not times: a board's clock is least to be trusted when it has booted.
void Sequencer::checkRunOfLine(Sequence seq, const std::string& run) {
  if (seq != position_.seq || run.empty() || position_.line_run.empty()) return;
  if (run != position_.line_run) recount(run);
}

void Sequencer::recount(const std::string& run) {
  // What a later run has sent belongs to the new count, and will be asked for again.
  std::erase_if(early_, [&](const auto& it) { return it.second.run != position_.run; });
  std::erase_if(heartbeats_, [&](const auto& it) { return it.run != position_.run; });
  passOver(highestWaiting(), true);
  heartbeats_.clear();
  highest_ = position_.seq = 0;
  position_.line_run.clear();
  addStep(run, position_.time);
}

bool Sequencer::takeLine(Line line, std::size_t held) {
  if (taken_.has(line)) return false;
  checkRunOfLine(line.seq, line.run);
  if (line.seq <= position_.seq || early_.contains(line.seq)) return false;
  highest_ = std::max(highest_, line.seq);
  const std::size_t ahead = line.seq == position_.seq + 1 ? 0 : early_.size();
  if (held + steps_.size() + ahead < room_) early_.emplace(line.seq, std::move(line));
  passOnWhatFollows();
  return true;
}

void Sequencer::takeHeartbeat(Heartbeat heartbeat) {
  if (heartbeat.seq < position_.seq) {
    if (heartbeat.run == position_.run || heartbeat.run == former_run_) return;
    recount(heartbeat.run);
  }
  // A crash can take back what an earlier run had counted and not yet committed.
  if (!heartbeats_.empty() && heartbeats_.back().run != heartbeat.run) {
    heartbeats_.clear();
    highest_ = highestWaiting();
  }
  highest_ = std::max(highest_, heartbeat.seq);
  if (heartbeats_.size() == 2) heartbeats_.pop_back();
  heartbeats_.push_back(std::move(heartbeat));
  passOnWhatFollows();
}

std::size_t Sequencer::takeAnswer(Answer answer) {
  if (answer.from > 0) checkRunOfLine(answer.from - 1, answer.run_before);
  // It may be for another site server, which stands elsewhere.
  const bool is_first_contact = position_.run.empty() && position_.seq == 0;
  if (answer.from == 0 ? !is_first_contact : answer.from > position_.seq + 1) return 0;
  std::size_t repeats = 0;
  for (Line& line : answer.lines) {
    if (line.seq <= position_.seq || line.seq > answer.to) {
      ++repeats;
    } else {
      early_.insert_or_assign(line.seq, std::move(line));
    }
  }
  passOver(answer.to, answer.from != 0);
  return repeats;
}

Sequence Sequencer::highestWaiting() const {
  return std::max(early_.empty() ? 0 : early_.rbegin()->first,
                  heartbeats_.empty() ? 0 : heartbeats_.back().seq);
}

void Sequencer::passOver(Sequence last, bool counts_as_lost) {
  while (position_.seq < last) {
    const Sequence gap_end = early_.empty() ? last : std::min(last, early_.begin()->first - 1);
    if (gap_end > position_.seq) {
      const Sequence missing = gap_end - std::exchange(position_.seq, gap_end);
      position_.line_run.clear();
      const bool was_taken = !early_.empty() && taken_.has(early_.begin()->second);
      addStep(position_.run, position_.time).lost = counts_as_lost && !was_taken ? missing : 0;
    }
    passOnWhatFollows();
  }
}

void Sequencer::passOnWhatFollows() {
  for (;;) {
    if (!heartbeats_.empty() && heartbeats_.front().seq <= position_.seq) {
      Heartbeat& heartbeat = heartbeats_.front();
      if (heartbeat.seq == position_.seq) {
        addStep(heartbeat.run, heartbeat.time).devices_down = std::move(heartbeat.down);
      }
      heartbeats_.pop_front();
    } else if (!early_.empty() && early_.begin()->first == position_.seq + 1) {
      passOn(std::move(early_.extract(early_.begin()).mapped()));
    } else {
      return;
    }
  }
}

void Sequencer::passOn(Line line) {
  position_.seq = line.seq;
  position_.line_run = line.run;
  position_.time = line.time;
  if (taken_.has(line)) {
    addStep(position_.run, line.time);
    return;
  }
  taken_.add(line);
  Step& step = addStep(line.run, line.time);
  step.line = std::move(line);
}

Sequencer::Step& Sequencer::addStep(const std::string& run, Time time) {
  const bool restarted = !position_.run.empty() && run != position_.run;
  if (run != position_.run) former_run_ = std::exchange(position_.run, run);
  return steps_.emplace_back(Step{.position = position_, .time = time, .restarted = restarted});
}

std::optional<Request> Sequencer::request(Time now, std::size_t held) {
  if (highest_ <= position_.seq || now < next_request_ || !is_heard_since_request_ ||
      held + steps_.size() >= room_ / 2) {
    return std::nullopt;
  }
  const Sequence last = early_.empty() ? highest_ : early_.begin()->first - 1;
  const bool is_first_contact = position_.run.empty() && position_.seq == 0;
  if (unanswered_ == kMostUnanswered) {
    unanswered_ = 0;
    passOver(last, !is_first_contact);
    return std::nullopt;
  }
  ++unanswered_;
  is_heard_since_request_ = false;
  next_request_ = now + kPatienceWithARequest;
  return Request{is_first_contact ? 0 : position_.seq + 1, last, position_.time};
}

}  // namespace edge::tier
