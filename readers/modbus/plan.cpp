#include "readers/modbus/plan.h"

#include <algorithm>
#include <tuple>

namespace edge::readers::modbus {
namespace {

constexpr int kBitsInRegister = 16;

auto planOrderOf(const Point* point) {
  return std::tuple(point->place.unit, point->place.table, point->poll, point->place.address);
}

/// False, changing nothing, when the point needs a read of its own.
bool extendBlock(Block& block, const Point& point, const ReadLimits& limits) {
  Request& request = block.request;
  if (point.place.unit != request.first.unit || point.place.table != request.first.table ||
      point.poll != block.points.front()->poll) {
    return false;
  }
  const int gap = point.place.address - (request.first.address + request.count);
  const int count = std::max(request.count, point.end() - request.first.address);
  const int longest = limits.longest * (holdsBits(point.place.table) ? kBitsInRegister : 1);
  if (gap > limits.widest_gap || count > longest) return false;
  request.count = count;
  block.points.push_back(&point);
  return true;
}

int replyBytesOf(const Request& read) {
  return holdsBits(read.first.table) ? (read.count + 7) / 8 : read.count * 2;
}

}  // namespace

std::vector<Block> planReads(std::vector<const Point*> points, const ReadLimits& limits) {
  std::ranges::stable_sort(points, {}, planOrderOf);
  std::vector<Block> blocks;
  for (const Point* point : points) {
    if (blocks.empty() || !extendBlock(blocks.back(), *point, limits)) {
      blocks.push_back({{point->place, point->format.words}, {point}});
    }
  }
  return blocks;
}

std::vector<Block> splitBlock(const Block& block) {
  if (block.points.size() == 1) return {};
  const ReadLimits gapless{.widest_gap = 0};
  std::vector<Block> parts = planReads(block.points, gapless);
  if (parts.size() > 1) return parts;
  const auto middle = block.points.begin() + std::ssize(block.points) / 2;
  parts = planReads({block.points.begin(), middle}, gapless);
  for (Block& part : planReads({middle, block.points.end()}, gapless)) {
    parts.push_back(std::move(part));
  }
  return parts;
}

Request markerAt(const Place& first, std::span<const Request> reads) {
  Request marker{first};
  const auto is_alike = [&](const Request& read) {
    return read.first.table == marker.first.table && replyBytesOf(read) == replyBytesOf(marker);
  };
  while (std::ranges::any_of(reads, is_alike)) ++marker.count;
  marker.first.address = std::min(marker.first.address, kTableSize - marker.count);
  return marker;
}

}  // namespace edge::readers::modbus
