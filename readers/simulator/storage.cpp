#include "readers/simulator/storage.h"

#include <algorithm>
#include <utility>

namespace edge::readers::simulator {
namespace {

constexpr double kSlotPitch = 1.3;
/// Where a forklift turns to face a slot, and where it waits for the checkpoint.
constexpr Vec kBeforeSlot{0, -3.5, 0};
constexpr Vec kBeforeCheckpoint{0, 4.5, 0};
constexpr Duration kCheckpointHeadway = 10s;
constexpr Duration kShortestStay = 30s;
constexpr double kStagedShare = 0.4;
constexpr double kBlindShare = 0.08;
constexpr double kStoreSpeed = 2;

}  // namespace

void Storage::open(World& world, std::uint64_t seed) {
  world_ = &world;
  random_ = Random(seed);
  const auto add_slots = [&](Area::Kind kind, std::vector<Slot>& slots) {
    for (const PlaceId zone : world.layout.all(kind)) {
      for (const double x : {-kSlotPitch, 0.0, kSlotPitch}) {
        slots.push_back({zone, world.layout[zone].centre + Vec{x, 0, 0}});
      }
    }
  };
  add_slots(Area::Kind::kStaging, staging_);
  add_slots(Area::Kind::kRack, racks_);
}

bool Storage::hasRoom(Time time) const {
  return std::any_of(racks_.begin(), racks_.end(), [&](const Slot& it) { return it.free <= time; });
}

Storage::Slot* Storage::findFree(std::vector<Slot>& slots, Time time) {
  const std::size_t first = random_.below(slots.size());
  for (std::size_t step = 0; step < slots.size(); ++step) {
    Slot& slot = slots[(first + step) % slots.size()];
    if (slot.free <= time) return &slot;
  }
  return nullptr;
}

void Storage::restInStaging(Carrier& pallet) {
  Slot* slot = findFree(staging_, pallet.track.end());
  if (slot == nullptr) return;
  pallet.track.drive({slot->position + kBeforeSlot, slot->position}, kStoreSpeed);
  pallet.noteRest(Fact::Kind::kStay, slot->zone, "staging");
  pallet.moveOn(pallet.track.end() + fromSeconds(random_.between(15, 45)));
  slot->free = pallet.track.drive({slot->position + kBeforeSlot}, kStoreSpeed).end();
}

void Storage::passCheckpoint(Carrier& pallet, std::vector<Vec> onward, const char* situation) {
  const PlaceId checkpoint = world_->layout.all(Area::Kind::kCheckpoint).front();
  const Vec gate = world_->layout[checkpoint].centre;
  const Vec to_far_side = kBeforeCheckpoint * (pallet.track.last().position.y < gate.y ? 1 : -1);
  Time start = pallet.track.drive({gate - to_far_side}, kStoreSpeed).end();

  std::sort(bookings_.begin(), bookings_.end());
  for (const Time booked : bookings_) {
    if (std::chrono::abs(booked - start) < kCheckpointHeadway) start = booked + kCheckpointHeadway;
  }
  std::erase_if(bookings_, [&](Time booked) { return booked < start - 10min; });
  bookings_.push_back(start);

  onward.insert(onward.begin(), gate + to_far_side);
  pallet.track.waitUntil(start).drive(onward, random_.between(1.2, 2.8));
  const bool blind = random_.chance(kBlindShare);
  pallet.noteLoad(world_->layout, checkpoint, blind ? "blind_checkpoint" : situation);
  if (blind) world_->blind_spells.push_back({checkpoint, start - 1s, start + kCheckpointHeadway});
}

void Storage::putAway(Carrier& pallet) {
  Slot& slot = *findFree(racks_, pallet.track.end());
  if (random_.chance(kStagedShare)) restInStaging(pallet);
  passCheckpoint(pallet, {slot.position + kBeforeSlot + Vec{0, 0.5, 0}, slot.position}, "put_away");
  pallet.noteRest(Fact::Kind::kStay, slot.zone, "rack");
  slot.free = kNever;
  slot.pallet = &pallet;
}

void Storage::stock(Goods goods, Time time) {
  Slot& slot = *findFree(racks_, time);
  slot.free = kNever;
  slot.pallet = &world_->add(std::move(goods), time, {slot.position, {0, 1, 0}}, true);
  slot.pallet->noteRest(Fact::Kind::kStay, slot.zone, "rack");
}

Carrier* Storage::fetch(Time time) {
  const auto since = [](const Slot& it) { return it.pallet ? it.pallet->track.end() : kNever; };
  const auto oldest = std::ranges::min_element(racks_, {}, since);
  if (oldest == racks_.end() || since(*oldest) + kShortestStay > time) return nullptr;
  Carrier& pallet = *std::exchange(oldest->pallet, nullptr);
  oldest->free = pallet.moveOn(time).drive({oldest->position + kBeforeSlot * 0.8}, 1).end();
  passCheckpoint(pallet, {}, "pick");
  return &pallet;
}

}  // namespace edge::readers::simulator
