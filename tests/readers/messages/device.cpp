#include "tests/readers/messages/device.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/overloaded.h"
#include "core/value_json.h"
#include "readers/impinj/impinj_driver.h"
#include "readers/json/json_driver.h"
#include "readers/zebra/zebra_driver.h"
#include "tests/support/support.h"

namespace edge::readers::messages {
namespace {

std::unique_ptr<Decoder> decoderOf(std::string_view family, const std::string& settings) {
  const Setting table = Setting::parse("[dock]\n" + settings)["dock"];
  if (family == "impinj") return impinj::makeImpinjDecoder(table);
  return family == "zebra" ? zebra::makeZebraDecoder(table) : json::makeJsonDecoder(table);
}

std::string lineOf(const Read& read) {
  std::string line = fmt::format("{} @{}", read.epc.text(), read.antenna);
  if (read.centi_dbm) line += fmt::format(" {}dBm", *read.centi_dbm / 100.0);
  if (read.centi_degrees) line += fmt::format(" {}deg", *read.centi_degrees / 100.0);
  if (read.frequency_khz != 0) line += fmt::format(" {}kHz", read.frequency_khz);
  if (read.count != 0) line += fmt::format(" x{}", read.count);
  if (read.pc) line += fmt::format(" pc={:04X}", *read.pc);
  if (!read.tid.isNull()) line += fmt::format(" tid={}", read.tid.text());
  return line;
}

std::string lineOf(const Observation& observation) {
  return std::visit(
      Overloaded{
          [](const Input& input) { return fmt::format("input {} {}", input.port, input.state); },
          [](const Reading& reading) {
            return fmt::format("{}={}", reading.sensor, reading.value);
          },
          [](const Health& health) {
            return fmt::format("{} {}{}{}", health.source, health.state,
                               health.reason.empty() ? "" : ": ", health.reason);
          },
          [](const NamedEvent& event) {
            return event.stream + dumpJson(toJson(Value::ofObject(event.fields), {}));
          },
          [](const auto&) { return std::string("?"); }},
      observation);
}

}  // namespace

Device::Device(std::string_view family, const std::string& settings, Patience patience)
    : reporter_("dock", {}, counters_),
      session_(decoderOf(family, settings), patience, reporter_, counters_),
      start_(test::at(0)) {
  session_.onLinkUp(start_);
  wait(0);
}

std::string Device::send(std::string_view text, double second, std::string_view topic,
                         bool retained) {
  const auto refusal = session_.receive({text, topic, retained}, test::at(second));
  return refusal ? "refused: " + *refusal : wait(second);
}

std::string Device::wait(double second) {
  session_.tick(test::at(second));
  const Report report = reporter_.take(test::at(second)).value_or(Report());
  progress_ = std::max(progress_, report.progress);
  times_.clear();
  std::vector<std::string> lines;
  for (const Read& read : report.reads) {
    lines.push_back(lineOf(read));
    times_.push_back(toSeconds(read.time - start_));
  }
  for (const Observation& observation : report.others) {
    lines.push_back(lineOf(observation));
    times_.push_back(toSeconds(timeOf(observation) - start_));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::uint64_t Device::dropped(std::string_view reason) {
  return counters_[fmt::format("readers.dropped.{}", reason)].total();
}

std::string unsetClock(double second) {
  return formatTime(*parseTime("2000-01-01T00:00:00Z") + fromSeconds(second));
}

std::string impinjRead(double stamp) {
  return fmt::format(
      R"({{"timestamp":"{}","tagInventoryEvent":{{"epcHex":"AAAA","antennaPort":1}}}})",
      unsetClock(stamp));
}

}  // namespace edge::readers::messages
