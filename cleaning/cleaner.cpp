#include "cleaning/cleaner.h"

#include "cleaning/stages.h"

namespace edge::cleaning {

Cleaner::Cleaner(const Setting& site, Context context)
    : stages_(std::make_unique<Stages>(site, std::move(context))) {}

Cleaner::~Cleaner() = default;

const std::vector<Place>& Cleaner::places() const { return stages_->layout_.places(); }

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

}  // namespace edge::cleaning
