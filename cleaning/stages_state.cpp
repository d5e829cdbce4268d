// The part of Stages that carries it over a restart.

#include <fmt/core.h>

#include <cstring>

#include "cleaning/stages.h"
#include "cleaning/state/recalled.h"
#include "core/overloaded.h"
#include "core/random.h"

namespace edge::cleaning {
namespace {

/// A snapshot is this number, a body, and the body's checksum. The body is the present, and then a
/// section for each part in the order of save(). A later version may add sections at the end.
constexpr std::uint32_t kSnapshotVersion = 1;

/// Most damage would otherwise read as other numbers, and put tags where they never were.
std::uint64_t checksumOf(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof sum) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    sum = mixBits(sum ^ word);
  }
  return sum;
}

std::string_view checkedBodyOf(ArchiveReader& archive) {
  if (const auto version = archive.next<std::uint32_t>(); version != kSnapshotVersion) {
    throw Error(fmt::format("the stored state of cleaning has format {}, and this version reads {}",
                            version, kSnapshotVersion));
  }
  const auto body = archive.next<std::string_view>();
  if (archive.next<std::uint64_t>() != checksumOf(body)) ArchiveReader::failAsDamaged();
  return body;
}

}  // namespace

void Cleaner::Stages::save(ArchiveWriter& archive) const {
  archive(kSnapshotVersion);
  const std::string_view bytes = archive.section([&](ArchiveWriter& body) {
    const auto add = [&](const auto&... parts) {
      (body.section([&](ArchiveWriter& section) { parts.save(section); }), ...);
    };
    body(timers_.now());
    body.section([&](ArchiveWriter& section) {
      SavedSite::save(section, layout_, names_, context_.readers);
    });
    add(recovery_, emitter_, zones_, portals_, repair_, sequencer_, sensors_);
  });
  archive(checksumOf(bytes));
}

void Cleaner::Stages::restore(ArchiveReader& archive) {
  ArchiveReader body(checkedBodyOf(archive));
  recoverUpTo(body.next<Time>());
  ArchiveReader section = body.section();
  const auto next = [&]() -> ArchiveReader& { return section = body.section(); };
  const SavedSite site(section, layout_, names_, context_.readers);
  Arrears& arrears = recovery_.arrears();

  recovery_.restore(next(), site);
  emitter_.restore(next());
  const std::vector<Departure> stranded = zones_.restore(next(), site);
  portals_.restore(next(), site, arrears);
  // Where a tag was last reported to be is told by the stage nearest the output that knows.
  repair_.restore(next(), site, arrears);
  for (Movement& held : site.readMovements(next())) {
    if (site.isAtRetiredPlace(held)) {
      arrears.owe(std::move(held));
    } else {
      repair_.onMovement(std::move(held));
      repair_.flush();
    }
  }
  for (const Departure& ending : stranded) arrears.noteStay(ending);
  sensors_.restore(next());
}

void Cleaner::Stages::recoverUpTo(Time time) {
  if (started_) throw Error("cleaning cannot take in stored state once it has started");
  if (!recovery_.isUnderWay()) {
    recovery_.begin();
    // What follows is no first start, so the time before it is an outage.
    timers_.advanceTo(kLongAgo);
  }
  // No timer is set until resume().
  timers_.advanceTo(time);
}

void Cleaner::Stages::recall(const Event& event) {
  recoverUpTo(event.time);
  repair_.catchUp();
  std::visit(Overloaded{
                 [](std::monostate) {},
                 [&](const Movement& movement) { recovery_.recall(movement); },
                 [&](const Load& load) { recovery_.recall(load); },
                 [&](const RecalledSighting& seen) {
                   if (names_.isRetired(seen.portal)) return;
                   portals_[seen.portal].recallSighting(seen.epc, seen.start);
                 },
                 [&](const RecalledSample& it) { sensors_.recall(it.sensor, it.sample); },
             },
             findingBehind(event, names_));
}

void Cleaner::Stages::resume(Time time) {
  const Time stopped = timers_.now();
  time = std::max(time, stopped);
  listening_.setStopped(false, time);
  listening_.awaitReaders();
  timers_.advanceTo(time);

  recovery_.settle(stopped);
  zones_.resume();
  portals_.resume();
  sensors_.skip(time - stopped);
  flush();
}

}  // namespace edge::cleaning
