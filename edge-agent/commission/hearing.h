#pragma once

#include <optional>
#include <span>
#include <string>

#include "edge-agent/commission/notes.h"
#include "edge-agent/commission/plan.h"

namespace edge::commission {

/// A read without RSSI counts as an ordinary one, as it does in cleaning.
Decibels strengthOf(const Read& read);
bool haveRssi(std::span<const Read> reads);

/// For a tag at rest, as its strength varies from channel to channel.
Hearing medianHearing(std::span<const Read> reads);
/// For a tag that goes by.
Hearing peakHearing(std::span<const Read> reads);
void notePeak(Hearing& hearing, Port antenna, Decibels strength);

/// The best of a place's antennas, if any of them heard.
std::optional<Decibels> bestAt(const Plan& plan, const Hearing& hearing, PlaceId place);

/// "dock:1 -38 dBm, dock:2 -57 dBm": the best few antennas, strongest first.
std::string describeHearing(const Plan& plan, std::span<const Read> reads, const Hearing& hearing);

/// The tag that someone has brought close to an antenna since `before`, or an empty Epc.
Epc newcomerOf(const Census& before, const Census& now);

}  // namespace edge::commission
