#include "tests/cleaning/rig.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "core/recording/format.h"

namespace edge::test {
namespace {

const Catalog& builtInStreams() {
  static const Catalog catalog;
  return catalog;
}

double secondsOf(Time time) { return toSeconds(time - at(0)); }

}  // namespace

Epc tag(std::uint32_t number) {
  // An odd factor keeps the 38-bit serial numbers distinct.
  const std::uint64_t serial = number * 0x9E3779B97F4A7C15 % (std::uint64_t{1} << 38);
  std::array<std::uint8_t, 12> bytes{0x30, 0x74, 0x25, 0x7B, 0xF7, 0x19, 0x4E, 0x40};
  for (std::size_t at = 0; at < 5; ++at) {
    bytes[11 - at] |= static_cast<std::uint8_t>(serial >> (8 * at));
  }
  return Epc::fromBytes(bytes);
}

const Value& Cleaned::operator[](std::string_view field) const {
  const auto position = schema->find(field);
  if (!position) throw Error(stream() + " has no field " + std::string(field));
  return event.fields[*position];
}

std::string Cleaned::text(std::string_view field) const {
  const Value& value = (*this)[field];
  return value.isNull() ? "" : std::string(value.text());
}

std::vector<Epc> Cleaned::epcs(std::string_view field) const {
  std::vector<Epc> epcs;
  for (const Value& item : (*this)[field].list()) epcs.push_back(item.epc());
  std::ranges::sort(epcs, std::less<>());
  return epcs;
}

std::string Cleaned::line() const { return recording::formatEvent(event.view(), *schema); }

CleaningRig::CleaningRig(std::string site, std::string run_id)
    : cleaner_(
          Setting::parse(std::move(site)),
          {readers_, counters_, *this,
           [this](std::string_view line) { problems_.emplace_back(line); }, std::move(run_id)}) {}

Read CleaningRig::makeRead(double time, std::string_view antenna, const Epc& epc,
                           std::optional<double> dbm) {
  const Port port = readers_.port(antenna);
  Read read{.time = at(time), .epc = epc, .reader = port.reader, .antenna = port.number};
  if (dbm) read.centi_dbm = static_cast<std::int16_t>(std::lround(*dbm * 100));
  return read;
}

void CleaningRig::read(double time, std::string_view antenna, const Epc& epc,
                       std::optional<double> dbm) {
  const Read one = makeRead(time, antenna, epc, dbm);
  cleaner_.onReads({&one, 1});
}

void CleaningRig::feed(std::vector<Read> reads) {
  std::ranges::stable_sort(reads, {}, &Read::time);
  cleaner_.onReads(reads);
}

void CleaningRig::input(double time, std::string_view port, bool state) {
  const Port parsed = readers_.port(port);
  cleaner_.onInput({at(time), parsed.reader, parsed.number, state});
}

void CleaningRig::reading(double time, std::string sensor, double value) {
  cleaner_.onReading({at(time), std::move(sensor), value});
}

void CleaningRig::health(double time, std::string source, std::string state) {
  cleaner_.onHealth({at(time), std::move(source), std::move(state), ""});
}

void CleaningRig::clock(double time, ClockChange::What what) { cleaner_.onClock({at(time), what}); }

void CleaningRig::progress(double time, std::string_view reader) {
  cleaner_.setProgress(readers_.intern(reader), at(time));
}

void CleaningRig::advanceTo(double time) { cleaner_.advanceTo(at(time)); }

void CleaningRig::finish() {
  cleaner_.endOfInput();
  while (cleaner_.nextDeadline() != kNever) cleaner_.advanceTo(cleaner_.nextDeadline());
}

std::vector<Cleaned> CleaningRig::events(std::string_view stream) const {
  if (!builtInStreams().find(stream)) throw Error("there is no stream " + std::string(stream));
  std::vector<Cleaned> found;
  std::ranges::copy_if(events_, std::back_inserter(found),
                       [&](const Cleaned& event) { return event.stream() == stream; });
  return found;
}

std::vector<Cleaned> CleaningRig::events(std::string_view stream, const Epc& epc) const {
  std::vector<Cleaned> found = events(stream);
  std::erase_if(found, [&](const Cleaned& event) { return event.epc() != epc; });
  return found;
}

std::vector<std::string> CleaningRig::lines() const {
  std::vector<std::string> lines;
  std::ranges::transform(events_, std::back_inserter(lines), &Cleaned::line);
  return lines;
}

void CleaningRig::onEvent(const Event& event) {
  events_.push_back({secondsOf(event.time), secondsOf(event.start), secondsOf(event.end),
                     event.uncertain, &builtInStreams()[event.stream], OwnedEvent::copyOf(event)});
}

}  // namespace edge::test
