#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <string>
#include <vector>

#include "edge-agent/exports/export.h"
#include "edge-agent/replay/input_file.h"

namespace edge {

/// One CSV export. It is read whole and sorted, as a spreadsheet may have left it in any order.
class ExportFile final : public InputFile {
 public:
  static constexpr std::size_t kLargest = std::size_t{256} << 20;
  static constexpr std::size_t kMostEvents = 5'000'000;

  /// Throws Error when the file cannot be read, is ambiguous or is past a limit.
  ExportFile(const std::string& path, std::istream& file, const exports::Context& context);

  Time nextTime() const override { return given_ < order_.size() ? order_[given_].time : kNever; }
  Entry next() override;
  std::uint64_t bytesDone() const override;

 private:
  struct Position {
    Time time;
    int line = 0;
    /// In reads_ or others_.
    std::uint32_t index = 0;
  };

  void add(recording::Line event, int line);
  void sort(const ReaderNames& readers);

  /// A file has one stream, so one of these two stays empty. Reads take far less room apart.
  std::deque<Read> reads_;
  std::deque<Observation> others_;
  std::vector<Position> order_;
  std::size_t given_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace edge
