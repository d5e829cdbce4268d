#include "edge-agent/tier/merger.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/convert.h"

namespace edge::tier {
namespace {

/// Shared among the gateways. A line takes about a kilobyte while it waits.
constexpr std::size_t kMostWaitingLines = 200'000;
constexpr std::size_t kLeastRoomEach = 2'000;
/// The gateway that all wait for must get past a burst of events with one time.
constexpr std::size_t kRoomOfTheSlowest = 50;

std::string bookmarkNameOf(const std::string& agent) { return "gateway " + agent; }

std::string downThere(const std::string& device) { return quote(device) + " is down there"; }

}  // namespace

Merger::Merger(const std::vector<std::string>& agents, Duration max_lag, Context context, Time now)
    : context_(std::move(context)),
      max_lag_(max_lag),
      events_(context_.counters["gateways.events"]),
      late_(context_.counters["gateways.late"]),
      repeats_(context_.counters["gateways.dropped.repeat"]),
      lost_(context_.counters["gateways.lost"]),
      misfits_(context_.counters["gateways.dropped.misfit"]),
      requests_(context_.counters["gateways.requests"]) {
  const Pipeline& pipeline = context_.pipeline;
  const std::size_t room = std::max(kLeastRoomEach, kMostWaitingLines / agents.size());
  for (const std::string& agent : agents) {
    Bookmark bookmark{.position = {.time = pipeline.calendar().toUtc(pipeline.now())}};
    const std::string_view stored = pipeline.bookmark(bookmarkNameOf(agent));
    if (!stored.empty()) ArchiveReader{stored}(bookmark);
    gateways_.push_back({.agent = agent,
                         .bookmark = bookmark,
                         .sequencer = Sequencer(bookmark.position, bookmark.taken, room),
                         .progress = pipeline.now(),
                         .last_gain = now,
                         .least_lag = now - pipeline.now(),
                         .bookmark_changed = stored.empty()});
    if (bookmark.doubt.empty() && bookmark.down.empty()) continue;
    gateways_.back().turns.push_back({pipeline.now(), {}, bookmark.doubt});
  }
}

void Merger::take(std::size_t gateway, Notice notice, Time now) {
  Gateway& sender = gateways_.at(gateway);
  repeats_.add(sender.sequencer.take(std::move(notice), now, heldOf(sender)));
  queueSteps(sender, now);
}

std::size_t Merger::heldOf(const Gateway& gateway) const {
  return gateway.turns.size() /
         (gateway.progress <= context_.pipeline.now() ? kRoomOfTheSlowest : 1);
}

void Merger::queueSteps(Gateway& gateway, Time now) {
  for (Sequencer::Step& step : gateway.sequencer.takeSteps()) {
    Time time = context_.pipeline.calendar().fromUtc(step.time);
    if (time > now + max_lag_) {
      context_.problems(
          fmt::format("the clock of gateway {} is ahead by more than max_lag", gateway.agent));
      time = now;
    }
    if (step.lost > 0) {
      lost_.add(step.lost);
      gateway.turns.push_back({gateway.progress, {}, fmt::format("{} events are lost", step.lost)});
      context_.problems(
          fmt::format("{} events of gateway {} are lost: it no longer has them, or does not answer",
                      step.lost, gateway.agent));
    } else if (step.restarted) {
      gateway.turns.push_back({gateway.progress, {}, "it has restarted"});
    } else if (step.devices_down && !step.devices_down->empty()) {
      // It may have gone down at any time since the step before.
      gateway.turns.push_back({gateway.progress, {}, downThere(step.devices_down->front())});
    }
    gateway.progress = std::max(gateway.progress, time);
    gateway.turns.push_back({gateway.progress, std::move(step)});
  }
}

void Merger::setConnected(bool connected, Time now) {
  is_connected_ = connected;
  for (Gateway& gateway : gateways_) {
    gateway.sequencer.forgetRequests();
    gateway.is_catching_up = !gateway.is_beyond_lag;
    gateway.last_gain = now;
    gateway.least_lag = now - gateway.progress;
  }
}

void Merger::judgeLag(Gateway& gateway, Time now) const {
  const Duration lag = now - gateway.progress;
  // One with a slow clock is heard all the time, and gains nothing.
  if (lag < gateway.least_lag) gateway.last_gain = now;
  gateway.least_lag = std::min(gateway.least_lag, lag);
  // Half, so that one on the very limit does not come and go.
  if (lag <= max_lag_ / 2) {
    // Only news of its own shows that it has caught up.
    if (!gateway.turns.empty()) gateway.is_catching_up = false;
    gateway.is_beyond_lag = false;
  } else if (!gateway.is_beyond_lag && lag > max_lag_ &&
             (!gateway.is_catching_up || now - gateway.last_gain > max_lag_)) {
    gateway.is_beyond_lag = true;
    gateway.is_catching_up = false;
    gateway.turns.push_back(
        {gateway.progress, {}, "it trails by more than " + formatDuration(max_lag_)});
  }
}

void Merger::advanceTo(Time now) {
  Time complete = now;
  for (Gateway& gateway : gateways_) {
    if (const auto request = gateway.sequencer.request(now, heldOf(gateway))) {
      requests_.add();
      context_.ask(gateway.agent, *request);
    }
    queueSteps(gateway, now);
    if (is_connected_) judgeLag(gateway, now);
    if (!gateway.is_beyond_lag) complete = std::min(complete, gateway.progress);
  }
  // More events may yet come with the very time `complete`, and some would go first.
  const auto is_due = [&](const Turn& turn) {
    return turn.time < complete || turn.time < context_.pipeline.now() ||
           (turn.time == complete && !(turn.step && turn.step->line));
  };
  std::vector<std::pair<Time, std::size_t>> due;
  for (std::size_t gateway = 0; gateway < gateways_.size(); ++gateway) {
    for (const Turn& turn : gateways_[gateway].turns) {
      if (!is_due(turn)) break;
      due.emplace_back(turn.time, gateway);
    }
  }
  std::ranges::sort(due);
  for (const auto& [time, index] : due) {
    Gateway& gateway = gateways_[index];
    takeTurn(gateway, std::move(gateway.turns.front()));
    gateway.turns.pop_front();
  }
  context_.pipeline.advanceTo(complete);

  for (Gateway& gateway : gateways_) {
    if (!gateway.turns.empty() && gateway.progress > complete) {
      // Its events wait for another's, and may have left it no room to gain.
      gateway.last_gain = now;
      gateway.least_lag = now - gateway.progress;
    }
    if (!std::exchange(gateway.bookmark_changed, false)) continue;
    ArchiveWriter bytes;
    bytes(gateway.bookmark);
    context_.pipeline.setBookmark(bookmarkNameOf(gateway.agent), bytes.take());
  }
}

void Merger::takeTurn(Gateway& gateway, Turn turn) {
  if (!turn.step) {
    gateway.bookmark.doubt = std::move(turn.doubt);
    return reportHealth(gateway, turn.time);
  }
  const Sequencer::Step& step = *turn.step;
  Bookmark& bookmark = gateway.bookmark;
  // Heartbeats alone change nothing that must be stored, so an idle site writes nothing.
  if (step.position != bookmark.position) {
    bookmark.position = step.position;
    gateway.bookmark_changed = true;
  }
  if (step.line) {
    bookmark.taken.add(*step.line);
    pushLine(gateway, *step.line, turn.time);
  }
  // A line proves less: those of a new run can have times from its downtime.
  if (step.devices_down) {
    bookmark.down = {step.devices_down->begin(), step.devices_down->end()};
    if (!gateway.is_beyond_lag) bookmark.doubt.clear();
  }
  reportHealth(gateway, turn.time);
}

void Merger::pushLine(Gateway& gateway, const Line& line, Time time) {
  Pipeline& pipeline = context_.pipeline;
  const Calendar& calendar = pipeline.calendar();
  events_.add();
  if (calendar.fromUtc(line.time) < std::max(time, pipeline.now())) late_.add();
  try {
    const auto stream = findInput(pipeline.catalog(), line.stream);
    if (!stream) throw Error("no rule file declares it");
    OwnedEvent event{
        .stream = *stream,
        .uncertain = line.uncertain,
        .time = time,
        .start = calendar.fromUtc(line.start),
        .end = calendar.fromUtc(line.end),
        .fields = convertFields(line.object.object(), pipeline.catalog()[*stream], calendar)};
    if (*stream == stream::kHealth) {
      std::set<std::string>& down = gateway.bookmark.down;
      std::string source(event.fields[0].text());
      if (event.fields[1].text() != Health::kDown) {
        down.erase(source);
      } else if (down.size() < kMostDevicesNamed) {
        down.insert(std::move(source));
      }
    }
    pipeline.onObservation(std::move(event));
  } catch (const Error& error) {
    misfits_.add();
    context_.problems(fmt::format("gateway {}: an event of the stream {} was dropped: {}",
                                  gateway.agent, quote(line.stream), error.what()));
  }
}

void Merger::reportHealth(Gateway& gateway, Time time) {
  std::string reason = gateway.bookmark.doubt;
  if (reason.empty() && !gateway.bookmark.down.empty()) {
    reason = downThere(*gateway.bookmark.down.begin());
  }
  Health& health = health_[gateway.agent];
  if (!health.state.empty() && reason == health.reason) return;
  health = {std::max(time, context_.pipeline.now()), gateway.agent,
            reason.empty() ? Health::kUp : Health::kDown, reason};
  context_.pipeline.onObservation(health);
  gateway.bookmark_changed = true;
}

std::map<std::string, Merger::GatewayState> Merger::states() const {
  std::map<std::string, GatewayState> states;
  for (const Gateway& gateway : gateways_) {
    states[gateway.agent] = {gateway.bookmark.position.seq, gateway.progress};
  }
  return states;
}

}  // namespace edge::tier
