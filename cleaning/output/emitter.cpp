#include "cleaning/output/emitter.h"

#include <array>
#include <cmath>

#include "core/catalog.h"

namespace edge::cleaning {
namespace {

Value rounded(double number, double parts) {
  return Value::ofReal(std::round(number * parts) / parts);
}

Value confidenceValue(double confidence) { return rounded(confidence, 1000); }

Value directionValue(Direction direction) {
  if (direction == Direction::kNone) return {};
  return Value::ofText(direction == Direction::kIn ? "in" : "out");
}

Value sideValue(std::optional<Side> side) {
  if (!side) return {};
  return Value::ofText(*side == Side::kInside ? "inside" : "outside");
}

Value textOrNull(std::string_view text) { return text.empty() ? Value() : Value::ofText(text); }

Value realOrNull(std::optional<double> number) {
  return number && std::isfinite(*number) ? Value::ofReal(*number) : Value();
}

Value epcList(const std::vector<Epc>& epcs) {
  std::vector<Value> items;
  items.reserve(epcs.size());
  for (const Epc& epc : epcs) items.push_back(Value::ofEpc(epc));
  return Value::ofList(std::move(items));
}

}  // namespace

Emitter::Emitter(const PlaceNames& names, const SilenceTimers& clock, EventSink& sink,
                 std::string run_id)
    : names_(names), clock_(clock), sink_(sink), run_id_(std::move(run_id)) {}

std::string Emitter::newLoadId() { return run_id_ + "-" + std::to_string(++load_count_); }

void Emitter::restore(ArchiveReader& archive) {
  const auto [run_id, load_count] = archive.next<std::pair<std::string, std::uint64_t>>();
  if (run_id == run_id_) load_count_ = load_count;
}

void Emitter::onMovement(Movement movement) {
  std::visit([this](auto& step) { emit(step); }, movement);
}

void Emitter::emit(Arrival& arrival) {
  const std::array fields{Value::ofEpc(std::move(arrival.epc)), nameOf(arrival.zone),
                          nameOf(arrival.previous), Value::ofBoolean(arrival.inferred)};
  send(stream::kArrival, arrival.zone, arrival.end, arrival.end, arrival.uncertain, fields);
}

void Emitter::emit(Departure& departure) {
  const std::array fields{Value::ofEpc(std::move(departure.epc)), nameOf(departure.zone),
                          nameOf(departure.next), Value::ofBoolean(departure.inferred)};
  send(stream::kDeparture, departure.zone, departure.start, departure.end, departure.uncertain,
       fields);
}

void Emitter::emit(Pass& pass) {
  const std::array fields{Value::ofEpc(std::move(pass.epc)), nameOf(pass.portal),
                          directionValue(pass.direction),    textOrNull(pass.load_id),
                          confidenceValue(pass.confidence),  Value::ofBoolean(pass.inferred)};
  send(stream::kPass, pass.portal, pass.start, pass.end, pass.uncertain, fields);
}

void Emitter::emit(const Load& load) {
  const std::array fields{Value::ofText(load.id),
                          nameOf(load.portal),
                          directionValue(load.direction),
                          epcList(load.epcs),
                          epcList(load.inferred_epcs),
                          Value::ofInteger(static_cast<std::int64_t>(load.epcs.size())),
                          confidenceValue(load.confidence),
                          Value::ofBoolean(load.partial)};
  send(stream::kLoad, load.portal, load.start, load.end, load.uncertain, fields);
}

void Emitter::emit(const Evidence& evidence) {
  std::vector<Value> offsets;
  std::vector<Value> strengths;
  std::vector<Value> sides;
  for (const Evidence::Point& point : evidence.trace) {
    offsets.push_back(rounded(toSeconds(point.time - evidence.start), 1000));
    strengths.push_back(point.dbm ? rounded(*point.dbm, 100) : Value());
    sides.push_back(sideValue(point.side));
  }
  const std::array fields{Value::ofEpc(evidence.epc),          nameOf(evidence.portal),
                          Value::ofText(evidence.verdict),     textOrNull(evidence.load_id),
                          Value::ofInteger(evidence.reads),    Value::ofList(std::move(offsets)),
                          Value::ofList(std::move(strengths)), Value::ofList(std::move(sides))};
  send(stream::kEvidence, evidence.portal, evidence.start, evidence.end, false, fields);
}

void Emitter::emitSighting(const Epc& epc, PlaceId portal, Time start, Time end) {
  const std::array fields{Value::ofEpc(epc), nameOf(portal)};
  send(stream::kSighting, portal, start, end, false, fields);
}

void Emitter::emit(const SensorLabels& sensor, const SensorSample& sample, bool uncertain) {
  const std::array fields{Value::ofText(sensor.name),
                          nameOf(sensor.zone),
                          realOrNull(sample.value),
                          textOrNull(sensor.unit),
                          Value::ofText(cleaning::nameOf(sample.quality)),
                          textOrNull(sensor.device_id),
                          realOrNull(sample.raw)};
  send(stream::kSample, sensor.zone, sample.end, sample.end, uncertain, fields);
}

void Emitter::emitHealth(std::string_view source, std::string_view state, std::string_view reason) {
  const std::array fields{Value::ofText(source), Value::ofText(state), textOrNull(reason)};
  send(stream::kHealth, PlaceId::kNowhere, clock_.now(), clock_.now(), false, fields);
}

void Emitter::send(StreamId stream, PlaceId place, Time start, Time end, bool uncertain,
                   std::span<const Value> fields) {
  sink_.onEvent({stream, names_.unlessRetired(place), uncertain, clock_.now(), std::min(start, end),
                 end, fields});
}

}  // namespace edge::cleaning
