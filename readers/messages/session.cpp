#include "readers/messages/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/error.h"
#include "core/overloaded.h"

namespace edge::readers::messages {
namespace {

/// The shortest that these devices can be set to. Progress learns a longer one.
constexpr Duration kQuickestHeartbeat = 1s;
constexpr Duration kSlowHeartbeat = 8s;
/// A logger may upload a day at once. Stamps further apart have a step of the clock between them.
constexpr Duration kLongestBatch = 24h;
/// One for each topic. More than this start afresh.
constexpr std::size_t kMostClocks = 4096;

}  // namespace

Session::Session(std::unique_ptr<Decoder> decoder, Patience patience, Reporter& reporter,
                 Counters& counters)
    : decoder_(std::move(decoder)), patience_(patience), reporter_(reporter), counters_(counters) {}

std::vector<Fact> Session::describe() const {
  std::vector<Fact> facts;
  facts.reserve(facts_.size());
  for (const auto& [name, value] : facts_) facts.push_back({name, value});
  return facts;
}

void Session::onLinkUp(Time now) {
  if (!progress_) progress_.emplace(kQuickestHeartbeat, now);
  link_fault_.clear();
  last_heard_ = now;
  tellState(now);
}

void Session::onLinkDown(Time now, const std::string& reason) {
  link_fault_ = reason;
  silence_.clear();
  tellState(now);
}

std::optional<std::string> Session::receive(const Payload& payload, Time now) {
  Batch batch;
  try {
    batch = decoder_->decode(payload);
  } catch (const Error& error) {
    const std::string where = payload.topic.empty() ? "" : " on " + quote(payload.topic);
    drop(now, "malformed", 1, fmt::format("refused a message{}: {}", where, error.what()));
    return error.what();
  }
  for (const auto& [reason, why, count] : batch.dropped) drop(now, reason, count, why);
  if (batch.shows_life) {
    last_heard_ = now;
    silence_.clear();
    progress_->heard(now);
  }

  const Anchor anchor = place(batch, now);
  for (auto& [stamp, what] : batch.events) apply(what, anchor.timeOf(stamp), now);
  if (!batch.reads.empty()) {
    takeReads(batch.reads);
  } else if (batch.shows_life) {
    progress_->answer(anchor.time);
  }
  tellState(now);
  Time& progress = reporter_.report().progress;
  progress = std::max(progress, progress_->value());
  return {};
}

Time Session::Anchor::timeOf(DeviceTime other) const {
  return other == kUnstamped || stamp - other > kLongestBatch ? time : time - (stamp - other);
}

Session::Anchor Session::place(Batch& batch, Time now) {
  DeviceTime newest_read = DeviceTime::min();
  for (const DeviceTime stamp : batch.stamps) {
    if (stamp != kUnstamped) newest_read = std::max(newest_read, stamp);
  }
  DeviceTime newest = newest_read;
  for (const Batch::Event& event : batch.events) {
    if (event.stamp != kUnstamped) newest = std::max(newest, event.stamp);
  }
  if (newest == DeviceTime::min()) {
    for (Read& read : batch.reads) read.time = now;
    return {kUnstamped, now};
  }

  if (clocks_.size() == kMostClocks && !clocks_.contains(batch.clock)) clocks_.clear();
  Clock& clock = clocks_[batch.clock];
  // One device's progress says nothing of another's clock.
  const Time told = batch.clock.empty() ? std::max(clock.told, progress_->value()) : clock.told;
  clock.map.place(batch.reads, batch.stamps, now, told);
  if (newest > newest_read) {
    clock.map.learn(newest, now, told);
    // That may have shown the reads to be older than they seemed.
    for (std::size_t i = 0; i < batch.reads.size(); ++i) {
      const Anchor later{newest, clock.map.timeOf(newest, now, told)};
      batch.reads[i].time = std::min(batch.reads[i].time, later.timeOf(batch.stamps[i]));
    }
  }
  const Time time = clock.map.timeOf(newest, now, told);
  // A heartbeat can overtake the backlog of another channel, which must keep its true times.
  if (!batch.reads.empty() || !batch.clock.empty()) clock.told = std::max(clock.told, time);
  return {newest, time};
}

void Session::apply(Batch::What& what, Time time, Time now) {
  const auto observe = [&](auto& observation) {
    observation.time = time;
    reporter_.report().others.emplace_back(std::move(observation));
  };
  std::visit(
      Overloaded{
          [&](Heartbeat&) { noteHeartbeat(now); },
          [](SignOfLife&) {},
          [&](InputLevel& input) { noteInput(input, time); },
          [&](AntennaState& state) { reporter_.setAntenna(time, state.antenna, state.connected); },
          [&](Blindness& blindness) {
            blindness_ = std::move(blindness.reason);
            blind_since_ = time;
            tellState(time);
          },
          [&](Loss& loss) {
            lose(now, "in_reader", loss.events,
                 fmt::format("it lost {} events that it could not deliver", loss.events));
          },
          [&](Remark& remark) { reporter_.warn(now, remark.text); },
          [&](Fact& fact) { facts_[fact.name] = std::move(fact.value); },
          [&](Reading& reading) { observe(reading); },
          [&](NamedEvent& event) { observe(event); },
      },
      what);
}

void Session::noteInput(const InputLevel& input, Time time) {
  const bool is_first = known_inputs_.insert(input.port).second;
  if (input.kind == InputLevel::Kind::kChange ||
      (input.kind == InputLevel::Kind::kFirstIsChange && is_first)) {
    reporter_.inputChanged(time, input.port, input.state);
  } else {
    reporter_.inputFound(time, input.port, input.state);
  }
}

void Session::noteHeartbeat(Time now) {
  patience_.expects_heartbeats = true;
  const Duration gap = now - std::exchange(last_heartbeat_, now);
  // Some devices send heartbeats only while they have no reads, so one long gap means nothing.
  if (gap > kSlowHeartbeat && last_read_ < now - gap && ++slow_heartbeats_ == 2) {
    reporter_.warn(now, fmt::format("heartbeats come {} apart, and loads and departures wait for "
                                    "them; set the device to send one every second",
                                    formatDuration(std::chrono::round<std::chrono::seconds>(gap))));
  }
}

void Session::takeReads(std::vector<Read>& reads) {
  Report& report = reporter_.report();
  Time latest = kLongAgo;
  for (Read& read : reads) {
    read.reader = report.reader;
    if (read.pc) read.epc.applyPcWord(*read.pc);
    latest = std::max(latest, read.time);
  }
  std::ranges::move(reads, std::back_inserter(report.reads));
  progress_->reads(latest);
  last_read_ = std::max(last_read_, latest);
  if (latest > blind_since_) blindness_.clear();
}

void Session::drop(Time now, std::string_view reason, std::uint64_t count, std::string_view why) {
  counters_[fmt::format("readers.dropped.{}", reason)].add(count);
  if (!why.empty()) reporter_.warn(now, why);
}

void Session::lose(Time now, std::string_view reason, std::uint64_t count, const std::string& why) {
  drop(now, reason, count, "");
  // Before the first read there is no tag to protect.
  const bool hid_tags = last_read_ != kLongAgo;
  reporter_.setState(hid_tags ? std::max(last_read_, progress_->value()) : now,
                     hid_tags ? Health::kDown : Reporter::kWarning, why);
  tellState(now);
}

void Session::tick(Time now) {
  reporter_.creditAntennas();
  if (!link_fault_.empty()) return;
  const Duration silence = now - last_heard_;
  if (!patience_.expects_heartbeats) {
    if (silence >= patience_.idle_after) reporter_.report().progress = now - patience_.idle_after;
  } else if (silence >= patience_.timeout && silence_.empty()) {
    silence_ = fmt::format("silent for {}", formatDuration(patience_.timeout));
    tellState(now);
  }
}

void Session::tellState(Time time) {
  for (const std::string* fault : {&link_fault_, &silence_, &blindness_}) {
    if (!fault->empty()) return reporter_.setState(time, Health::kDown, *fault);
  }
  reporter_.setState(time, Health::kUp);
}

}  // namespace edge::readers::messages
