#include "cleaning/cleaner.h"

#include <algorithm>
#include <array>
#include <map>

#include "cleaning/stages.h"

namespace edge::cleaning {
namespace {

/// The sensors that readers poll, and the unit of each.
std::map<std::string, Setting> polledUnitsIn(const Setting& site) {
  std::map<std::string, Setting> units;
  for (const Setting& reader : site["readers"].entries()) {
    for (const Setting& sensor : reader["sensors"].entries())
      units.emplace(sensor.name(), sensor["unit"]);
  }
  return units;
}

}  // namespace

Cleaner::Cleaner(const Setting& site, Context context)
    : stages_(std::make_unique<Stages>(site, std::move(context))) {}

Cleaner::~Cleaner() = default;

bool Cleaner::sameSettings(const Setting& a, const Setting& b) {
  constexpr std::array kTables{"cleaning", "zones",  "portals", "filters",
                               "repair",   "routes", "links",   "sensors"};
  const auto same_unit = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.saysTheSameAs(other.second);
  };
  return std::ranges::equal(polledUnitsIn(a), polledUnitsIn(b), same_unit) &&
         std::ranges::all_of(kTables, [&](auto table) { return a[table].saysTheSameAs(b[table]); });
}

const std::vector<Place>& Cleaner::places() const { return stages_->layout_.places(); }

const Layout& Cleaner::layout() const { return stages_->layout_; }

bool Cleaner::isImpaired(StreamId stream) const {
  if (stream == stream::kSample) return stages_->sensors_.isImpaired();
  if (stream == stream::kArrival || stream == stream::kDeparture) {
    return stages_->listening_.anyZoneImpaired();
  }
  const bool of_portals = stream == stream::kSighting || stream == stream::kPass ||
                          stream == stream::kLoad || stream == stream::kEvidence;
  return of_portals && stages_->listening_.anyPortalImpaired();
}

void Cleaner::wantEvidence(bool wanted) { stages_->emitter_.wantEvidence(wanted); }

void Cleaner::onReads(std::span<const Read> reads) { stages_->onReads(reads); }

void Cleaner::onInput(const Input& input) {
  advanceTo(input.time);
  stages_->portals_.onInput(input);
}

void Cleaner::onReading(const Reading& reading) { stages_->onReading(reading); }

void Cleaner::onHealth(const Health& health) { stages_->onHealth(health); }

void Cleaner::onClock(const ClockChange& change) { stages_->onClock(change); }

void Cleaner::setParent(const Epc& child, const Epc& parent) {
  stages_->repair_.setParent(child, parent);
}

void Cleaner::setProgress(ReaderId reader, Time progress) {
  stages_->listening_.setProgress(reader, progress);
  stages_->timers_.onProgress(reader);
}

void Cleaner::advanceTo(Time now) { stages_->advanceTo(now); }

Time Cleaner::nextDeadline() const { return stages_->nextDeadline(); }

void Cleaner::endOfInput() { stages_->endOfInput(); }

void Cleaner::flush() { stages_->flush(); }

void Cleaner::save(ArchiveWriter& archive) const { stages_->save(archive); }

void Cleaner::restore(ArchiveReader& archive) { stages_->restore(archive); }

void Cleaner::recall(const Event& event) { stages_->recall(event); }

}  // namespace edge::cleaning
