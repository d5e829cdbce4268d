#include "rules/runtime/zone_tables.h"

#include "core/catalog.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

/// The first two are so in both streams and both tables.
constexpr std::uint32_t kEpcField = 0;
constexpr std::uint32_t kZoneField = 1;
constexpr std::uint32_t kInferredField = 3;
constexpr std::uint32_t kArrivedColumn = 2;
constexpr std::uint32_t kDepartedColumn = 3;

const Columns& openStayColumns() {
  static const Columns columns{kEpcField, kDepartedColumn};
  return columns;
}

}  // namespace

ZoneTables::ZoneTables(Tables& tables, Services& services, bool is_in_charge)
    : tables_(tables),
      presence_(tables[plan::kPresence]),
      stays_(tables[plan::kStays]),
      now_(services.timers.now()),
      timer_(services.timers, Rank{}, [this] { forgetStays(); }) {
  stays_.indexOn(openStayColumns());
  if (!is_in_charge) return;
  services.dispatcher.listen(stream::kArrival, *this);
  services.dispatcher.listen(stream::kDeparture, *this);
}

void ZoneTables::onEvent(const Event& event) {
  if (presence_.plan().is_read) updatePresence(event);
  if (stays_.plan().is_read) updateStays(event);
}

void ZoneTables::updatePresence(const Event& event) {
  const std::span<const Value> fields = event.fields;
  if (event.stream == stream::kArrival) {
    tables_.upsertOrDrop(presence_, std::array{fields[kEpcField], fields[kZoneField],
                                               Value::ofTime(event.end), fields[kInferredField]});
    return;
  }
  Row* row = presence_.findSame(fields);
  if (row != nullptr && row->event.fields[kZoneField] == fields[kZoneField]) presence_.remove(*row);
}

void ZoneTables::updateStays(const Event& event) {
  const Value& epc = event.fields[kEpcField];
  const Value& zone = event.fields[kZoneField];
  const Value end = Value::ofTime(event.end);
  const bool arrives = event.stream == stream::kArrival;
  const std::vector<Row*> open = stays_.findAll(openStayColumns(), std::array{epc, Value()});
  if (!open.empty()) {
    // An arrival ends a stay in another zone, and a departure one in its own.
    const std::span<const Value> stay = open[0]->event.fields;
    if (arrives == (stay[kZoneField] == zone)) return;
    addStay({epc, stay[kZoneField], stay[kArrivedColumn], end});
  }
  if (arrives) addStay({epc, zone, end, {}});
  if (!arrives && open.empty()) addStay({epc, zone, Value::ofTime(event.start), end});
}

void ZoneTables::addStay(const std::array<Value, 4>& stay) {
  while (!ended_.empty() && stays_.room() < stays_.weightOfRow(stay)) forgetOldestStay();
  tables_.upsertOrDrop(stays_, stay);
  if (stay[kDepartedColumn].isNull()) return;
  ended_.push_back({now_, {stay[kEpcField], stay[kZoneField], stay[kArrivedColumn]}});
  timer_.arm(now_ + kStaysHistory);
}

void ZoneTables::forgetOldestStay() {
  Row* row = stays_.findSame(ended_.front().key);
  if (row != nullptr && !row->event.fields[kDepartedColumn].isNull()) stays_.remove(*row);
  ended_.pop_front();
}

void ZoneTables::forgetStays() {
  while (!ended_.empty() && ended_.front().time + kStaysHistory <= now_) forgetOldestStay();
  if (!ended_.empty()) timer_.arm(ended_.front().time + kStaysHistory);
}

void ZoneTables::restore(ArchiveReader& in) {
  in(ended_);
  if (!stays_.plan().is_read) ended_.clear();
  timer_.disarm();
  forgetStays();
}

}  // namespace edge::rules
