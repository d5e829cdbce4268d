#include <algorithm>
#include <array>
#include <utility>

#include "readers/simulator/activity.h"

namespace edge::readers::simulator {
namespace {

/// Jobs are planned this long before the door is free, so that the next forklift is there in time.
constexpr Duration kLeadTime = 12s;
/// A forklift this far from the wall no longer keeps others from the door.
constexpr double kClearY = 3.5;
constexpr Vec kOutwards{0, -1, 0};

class DoorTraffic {
 public:
  DoorTraffic(Stage& stage, PlaceId door, double longest_lull)
      : stage_(&stage),
        door_(door),
        door_x_(stage.world.layout[door].centre.x),
        longest_lull_(longest_lull) {}

  Time operator()(Time now) {
    struct Job {
      double share;
      void (DoorTraffic::*plan)();
    };
    static constexpr std::array<Job, 7> kJobs{{{0.28, &DoorTraffic::receive},
                                               {0.24, &DoorTraffic::ship},
                                               {0.20, &DoorTraffic::stageOrShipStaged},
                                               {0.12, &DoorTraffic::turnBack},
                                               {0.06, &DoorTraffic::shipWithPause},
                                               {0.05, &DoorTraffic::shipInConvoy},
                                               {0.05, &DoorTraffic::carryOut}}};
    now_ = now;
    free_ = std::max(free_, now) + stage_->seconds(0, longest_lull_);
    x_ = door_x_ + between(-0.4, 0.4);
    speed_ = stage_->forkliftSpeed();
    double draw = between(0, 1);
    const Job* job = kJobs.data();
    while (job != &kJobs.back() && (draw -= job->share) > 0) ++job;
    (this->*job->plan)();
    return free_ - kLeadTime;
  }

 private:
  double between(double low, double high) { return stage_->random.between(low, high); }
  Vec inLine(double y) const { return {x_, y, 0}; }
  Vec waitingPoint() const { return {door_x_ + 3.5, kLaneY, 0}; }
  Vec spotInTrailer() { return inLine(-between(4, 12)); }

  Time noteLoad(Carrier& carrier, const char* situation) {
    return carrier.noteLoad(stage_->world.layout, door_, situation);
  }

  /// Brings a pallet to the waiting point, where it stays until the door is free.
  Carrier& callPallet(bool from_stock = true) {
    Carrier* pallet = from_stock ? stage_->storage.fetch(now_) : nullptr;
    if (pallet == nullptr) {
      pallet = &stage_->world.add(stage_->goods.pallet(), now_,
                                  {{kOffStageX, kLaneY, 0}, {-1, 0, 0}}, true);
    }
    // Come up from the right, so as to face the way that it will go on.
    pallet->track.drive({waitingPoint() + Vec{1.5, 0, 0}, waitingPoint()}, 2.5).waitUntil(free_);
    return *pallet;
  }

  /// The pallet is in the trailer, in view until the next hides it. Its forklift backs out empty,
  /// which trips the photocell again.
  void setDown(Carrier& pallet) {
    Carrier& forklift = stage_->world.add({}, pallet.track.end() + 2s, pallet.track.last(), true);
    forklift.track.drive({inLine(kLaneY)}, stage_->forkliftSpeed());
    forklift.vanish();
    free_ = std::max(free_, forklift.track.crossing(kClearY));
    pallet.track.wait(between(5, 25));
    pallet.vanish();
  }

  void takeOut(Carrier& pallet, const char* situation) {
    pallet.track.drive({inLine(kLaneY), spotInTrailer()}, speed_);
    noteLoad(pallet, situation);
    setDown(pallet);
  }

  void driveOff(Carrier& pallet) {
    pallet.track.drive({{kOffStageX, kLaneY, 0}}, 2.5);
    pallet.vanish();
  }

  void receive() {
    const Vec spot = spotInTrailer();
    Carrier& forklift = stage_->world.add({}, free_, {inLine(kClearY + 1), kOutwards}, true);
    forklift.track.drive({spot}, stage_->forkliftSpeed());
    forklift.vanish();
    Carrier& pallet = stage_->world.add(stage_->goods.pallet(), free_, {spot, kOutwards}, true);
    pallet.track.waitUntil(forklift.gone + 2s).drive({inLine(kLaneY)}, speed_);
    noteLoad(pallet, "receive");
    free_ = pallet.track.crossing(kClearY);
    if (stage_->storage.hasRoom(pallet.track.end())) {
      stage_->storage.putAway(pallet);
    } else {
      driveOff(pallet);
    }
  }

  void ship() { takeOut(callPallet(), "ship"); }

  /// The driver stops in the doorway, to check a label or the dock leveller.
  void shipWithPause() {
    Carrier& pallet = callPallet();
    const Time start =
        pallet.track.drive({inLine(kLaneY), inLine(between(0.1, 1.2))}, speed_).end();
    pallet.track.wait(between(2, 6)).drive({spotInTrailer()}, speed_);
    noteLoad(pallet, "pause");
    pallet.facts.back().start = start;
    setDown(pallet);
  }

  /// Two forklifts, with two to four metres of air between them.
  void shipInConvoy() {
    Carrier& first = callPallet(false);
    Carrier& second = callPallet(false);
    second.track.waitUntil(first.track.end()).wait((kForkliftTail + between(2.6, 4.6)) / speed_);
    first.track.drive({inLine(kLaneY), inLine(-12)}, speed_);
    second.track.drive({inLine(kLaneY), inLine(-7)}, speed_);
    noteLoad(first, "convoy");
    noteLoad(second, "convoy");
    first.track.waitUntil(second.track.end() + 3s);
    setDown(second);
    setDown(first);
  }

  /// A pallet comes up to the door, or right into it, and backs away. Some come again.
  void turnBack() {
    Carrier& pallet = callPallet();
    const double nearest = between(0.2, 2.5);
    const Time start = pallet.track.drive({inLine(kLaneY), inLine(nearest)}, speed_).end();
    const Time end = pallet.track.wait(between(0.5, 4)).end();
    const bool in_doorway = nearest < pallet.goods.size.x / 2 + 0.3;
    pallet.note({Fact::Kind::kStray, door_, in_doorway ? "turn_back_in_door" : "turn_back", "",
                 start, end});
    free_ = pallet.track.drive({inLine(kLaneY)}, speed_).end();
    if (stage_->random.chance(0.7)) return driveOff(pallet);
    pallet.track.wait(between(3, 10)).drive({spotInTrailer()}, speed_);
    noteLoad(pallet, "second_try");
    setDown(pallet);
  }

  /// Parks a pallet between this door and the next, or ships the one that was parked there.
  void stageOrShipStaged() {
    const double beside = door_x_ + kDoorPitch / 2;
    if (staged_ == nullptr) {
      staged_ = &callPallet();
      free_ = staged_->track.drive({{beside, kLaneY, 0}, {beside, between(2, 4), 0}}, speed_).end();
      staged_->noteRest(Fact::Kind::kStray, door_, "parked");
      if (stage_->random.chance(0.2)) takeCaseOff(*staged_);
      return;
    }
    Carrier& pallet = *std::exchange(staged_, nullptr);
    pallet.moveOn(std::max(free_, pallet.track.end() + 15s)).drive({{beside, 6, 0}}, speed_);
    pallet.track.drive({inLine(2.5), spotInTrailer()}, speed_);
    noteLoad(pallet, "staged");
    setDown(pallet);
  }

  void takeCaseOff(Carrier& pallet) {
    Tag& tag = pallet.goods.tags.back();
    Goods taken = stage_->goods.looseCase();
    taken.tags.front().epc = tag.epc;
    tag.until = pallet.track.end() + 8s;
    Fact& parked = pallet.facts.back();
    std::erase(parked.epcs, tag.epc);
    std::erase(parked.unread, tag.epc);
    Carrier& person = stage_->world.add(std::move(taken), tag.until, pallet.track.last(), false);
    person.track.drive({{person.track.last().position.x, kLaneY, 0}, {kOffStageX, kLaneY, 0}}, 1.3);
    person.vanish();
    person.note({Fact::Kind::kStray, door_, "case_taken_off", "", parked.start, person.gone});
  }

  void carryOut() {
    Carrier& person =
        stage_->world.add(stage_->goods.looseCase(), free_, {inLine(kLaneY), kOutwards}, false);
    person.track.drive({spotInTrailer()}, between(1, 1.6));
    free_ = noteLoad(person, "by_hand") + 3s;
    person.vanish();
  }

  Stage* stage_;
  PlaceId door_;
  double door_x_;
  double longest_lull_;
  Time free_ = kLongAgo;
  Carrier* staged_ = nullptr;

  /// These belong to the job being planned.
  Time now_;
  double x_ = 0;
  double speed_ = 0;
};

}  // namespace

Activity doorTraffic(Stage& stage, PlaceId door, double longest_lull) {
  return DoorTraffic(stage, door, longest_lull);
}

}  // namespace edge::readers::simulator
