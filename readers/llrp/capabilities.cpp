#include "readers/llrp/capabilities.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"

namespace edge::readers::llrp {
namespace {

std::vector<std::uint32_t> decodeFrequencies(Cursor body) {
  std::vector<std::uint32_t> khz;
  for (int left = body.u16(); left > 0; --left) khz.push_back(body.u32());
  return khz;
}

void decodeFrequencyInformation(Cursor tables, Capabilities& found) {
  found.hops = tables.flag();
  while (!tables.empty() && found.channels_khz.empty()) {
    auto [type, body] = tables.parameter();
    if (type == ParameterType::kHopTable && found.hops) {
      found.hop_table = body.u8();
      body.skip(1);
      found.channels_khz = decodeFrequencies(body);
    } else if (type == ParameterType::kFixedFrequencyTable && !found.hops) {
      found.channels_khz = decodeFrequencies(body);
    }
  }
}

void decodeModes(Cursor entries, Capabilities& found) {
  while (!entries.empty()) {
    auto [type, body] = entries.parameter();
    if (type == ParameterType::kModeEntry) found.modes.push_back(body.u32());
  }
}

void decodeBand(Cursor band, Capabilities& found) {
  while (!band.empty()) {
    auto [type, body] = band.parameter();
    if (type == ParameterType::kFrequencyInformation) decodeFrequencyInformation(body, found);
    if (type == ParameterType::kModeTable) decodeModes(body, found);
    if (type == ParameterType::kPowerEntry) {
      const std::uint16_t index = body.u16();
      found.powers.emplace(body.s16(), index);
    }
  }
}

void decodeRegulatory(Cursor regulatory, Capabilities& found) {
  regulatory.skip(4);  // The country and its standard.
  while (!regulatory.empty()) {
    const auto [type, body] = regulatory.parameter();
    if (type == ParameterType::kUhfBandCapabilities) decodeBand(body, found);
  }
}

void decodeGeneral(Cursor general, Capabilities& found) {
  found.antennas = general.u16();
  general.skip(2);  // Flags.
  found.vendor = general.u32();
  found.model = general.u32();
  found.firmware = general.text();
  while (!general.empty()) {
    auto [type, body] = general.parameter();
    if (type != ParameterType::kGpioCapabilities) continue;
    found.inputs = body.u16();
    found.outputs = body.u16();
  }
}

std::string vendorName(std::uint32_t vendor) {
  constexpr std::uint32_t kZebra = 161;
  constexpr std::uint32_t kThingMagic = 26554;
  if (vendor == impinj::kVendor) return "Impinj";
  if (vendor == kZebra) return "Zebra";
  if (vendor == kThingMagic) return "ThingMagic";
  return fmt::format("vendor {}", vendor);
}

}  // namespace

Capabilities Capabilities::decode(ByteView body) {
  Capabilities found;
  for (Cursor cursor(body); !cursor.empty();) {
    const Parameter part = cursor.parameter();
    if (part.type == ParameterType::kGeneralCapabilities) decodeGeneral(part.body, found);
    if (part.type == ParameterType::kRegulatoryCapabilities) decodeRegulatory(part.body, found);
  }
  return found;
}

std::string Capabilities::powerRange() const {
  return fmt::format("{} to {} dBm", powers.begin()->first / 100.0, powers.rbegin()->first / 100.0);
}

std::vector<Fact> Capabilities::describe() const {
  std::vector<Fact> facts;
  if (antennas > 0) {
    facts = {{"Model", fmt::format("{} {}", vendorName(vendor), model)},
             {"Firmware", quote(firmware)},
             {"Antennas", fmt::to_string(antennas)},
             {"Inputs", fmt::to_string(inputs)},
             {"Outputs", fmt::to_string(outputs)}};
  }
  if (!powers.empty()) facts.push_back({"Power", powerRange()});
  if (!channels_khz.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(channels_khz);
    facts.push_back(
        {"Channels", fmt::format("{} {}, {} to {} MHz", channels_khz.size(),
                                 hops ? "hopping" : "fixed", lowest / 1000.0, highest / 1000.0)});
  }
  if (!modes.empty()) facts.push_back({"Modes", fmt::to_string(fmt::join(modes, ", "))});
  return facts;
}

}  // namespace edge::readers::llrp
