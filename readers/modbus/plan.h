#pragma once

#include <span>
#include <vector>

#include "readers/modbus/options.h"
#include "readers/modbus/request.h"

namespace edge::readers::modbus {

/// One read, and the points that it serves. They share a unit, a table and a poll interval.
struct Block {
  Request request;
  /// By address. They belong to the Options.
  std::vector<const Point*> points;
};

/// Few reads that cover each point whole, so that no value is torn between two moments.
std::vector<Block> planReads(std::vector<const Point*> points, const ReadLimits& limits);

/// Smaller reads for a block that was refused: without its gaps or, if it has none, in two halves.
/// None for a block of one point.
std::vector<Block> splitBlock(const Block& block);

/// A read from `first` whose reply cannot be taken for that of any of `reads`, as it has another
/// length. The unit may well refuse it.
Request markerAt(const Place& first, std::span<const Request> reads);

}  // namespace edge::readers::modbus
