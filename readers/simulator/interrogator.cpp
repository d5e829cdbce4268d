#include "readers/simulator/interrogator.h"

#include <algorithm>

namespace edge::readers::simulator {
namespace {

/// In dense-reader mode. With the overhead, this gives the 190 reads a second of real logs.
constexpr Duration kTimePerRead = 4400us;
/// Switching, and the empty slots that end a round. Real readers do 30 rounds a second on one tag.
constexpr Duration kRoundOverhead = 32ms;
constexpr Duration kLongestTurn = 200ms;

/// The FCC band.
constexpr std::uint32_t kChannels = 50;
constexpr std::uint32_t kFirstChannelKhz = 902'750;
constexpr std::uint32_t kChannelStepKhz = 500;
constexpr Duration kHopTime = 200ms;

/// Even a strong tag loses some rounds to collisions. A tag with less margin than this loses more.
constexpr double kAnswerChance = 0.88;
constexpr double kSafeMarginDb = 1.5;

constexpr double kRssiNoiseDb = 0.5;
constexpr double kRssiStepDb = 0.5;
constexpr double kPhaseNoiseDegrees = 3;

constexpr double kLateShare = 0.2;
constexpr double kMostLateSeconds = 0.5;

/// Unlike std::shuffle, the same with every standard library.
template <typename Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[random.below(left)]);
  }
}

void strikeFromUnread(Carrier& carrier, const Tag& tag, PlaceId area, Time time) {
  for (Fact& fact : carrier.facts) {
    if (fact.area == area && time >= fact.start - kFactMargin && time <= fact.end + kFactMargin) {
      std::erase(fact.unread, tag.epc);
    }
  }
}

}  // namespace

Interrogator::Interrogator(ReaderId id, const Station& station, std::uint64_t seed, Time start)
    : id_(id), random_(seed), now_(start), photocell_states_(station.photocells.size()) {
  for (const Antenna& antenna : station.antennas) {
    ports_.push_back({antenna.area, Field(antenna, random_.next())});
  }
  for (std::uint32_t channel = 0; channel < kChannels; ++channel) {
    hop_table_.push_back(kFirstChannelKhz + channel * kChannelStepKhz);
  }
  shuffle(hop_table_, random_);
}

std::uint32_t Interrogator::frequencyKhz() const {
  return hop_table_[static_cast<std::size_t>(now_.time_since_epoch() / kHopTime % kChannels)];
}

void Interrogator::findCandidates(Port& port, World& world) {
  candidates_.clear();
  if (world.isBlind(port.area, now_)) return;
  port.field.survey(world, now_);
  for (Carrier& carrier : world.carriers) {
    if (carrier.goods.tags.empty() || !carrier.isThere(now_)) continue;
    const Pose pose = carrier.track.at(now_);
    const auto path = port.field.pathTo(world, carrier, pose);
    if (!path) continue;
    const bool moving = carrier.track.isMoving(now_, kLongestTurn);
    for (const Tag& tag : carrier.goods.tags) {
      if (tag.isAboard(now_) && !port.answered.contains(tag.epc.hash())) {
        candidates_.push_back({&carrier, &tag, *path, pose, moving});
      }
    }
  }
  shuffle(candidates_, random_);
}

void Interrogator::serve(Port& port, World& world) {
  const Time turn_end = now_ + kLongestTurn;
  now_ += fromSeconds(toSeconds(kRoundOverhead) * random_.between(0.3, 1.7));
  findCandidates(port, world);
  const Time surveyed = now_;
  for (const auto& [carrier, tag, path, first_pose, moving] : candidates_) {
    if (now_ >= turn_end) return;
    const Pose pose = moving && now_ != surveyed ? carrier->track.at(now_) : first_pose;
    const auto reply = port.field.reply(carrier->goods, *tag, pose, path, now_, frequencyKhz());
    if (!reply) continue;
    if (random_.chance(kAnswerChance * std::min(1.0, reply->margin_db / kSafeMarginDb))) {
      report(*tag, *reply);
      port.answered.insert(tag->epc.hash());
      strikeFromUnread(*carrier, *tag, port.area, now_);
    }
    now_ += kTimePerRead;
  }
  port.answered.clear();
}

void Interrogator::report(const Tag& tag, const Reply& reply) {
  const double rssi = reply.rssi_dbm + kRssiNoiseDb * gaussian(random_);
  const double phase = reply.phase_degrees + 360 + kPhaseNoiseDegrees * gaussian(random_);
  const double late = random_.chance(kLateShare) ? random_.between(0, kMostLateSeconds) : 0;
  unreported_.emplace(
      now_ + fromSeconds(late),
      Read{.time = now_,
           .epc = tag.epc,
           .reader = id_,
           .antenna = static_cast<std::uint16_t>(turn_ + 1),
           .centi_dbm =
               static_cast<std::int16_t>(std::round(rssi / kRssiStepDb) * kRssiStepDb * 100),
           .centi_degrees = static_cast<std::uint16_t>(std::lround(phase) % 360 * 100),
           .frequency_khz = frequencyKhz()});
}

void Interrogator::advanceTo(Time time, World& world, std::vector<Read>& reads,
                             std::vector<Input>& inputs) {
  for (; now_ < time; turn_ = (turn_ + 1) % ports_.size()) serve(ports_[turn_], world);
  while (!unreported_.empty() && unreported_.begin()->first <= time) {
    reads.push_back(std::move(unreported_.extract(unreported_.begin()).mapped()));
  }
  const auto& photocells = world.layout.stations[indexOf(id_)].photocells;
  for (std::size_t cell = 0; cell < photocells.size(); ++cell) {
    const bool blocked = world.isBlocked(photocells[cell], time);
    if (blocked == photocell_states_[cell]) continue;
    photocell_states_[cell] = blocked;
    inputs.push_back({time, id_, static_cast<std::uint16_t>(cell + 1), blocked});
  }
}

}  // namespace edge::readers::simulator
