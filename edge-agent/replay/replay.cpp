#include "edge-agent/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "edge-agent/replay/recording_file.h"

namespace edge {
namespace {

/// Lines, shared among the files. It holds the largest backlog that a stalled reader delivers.
constexpr std::size_t kLookAhead = 70'000;
constexpr std::size_t kLeastLookAhead = 4'096;
constexpr std::size_t kReadsInBatch = 256;

class Replay {
 public:
  Replay(std::span<const std::string> paths, Pipeline& pipeline, const ProblemSink& problems)
      : pipeline_(pipeline), problems_(problems) {
    const RecordingFile::Context context{
        pipeline.catalog(), pipeline.readers(), *line_buffer_,
        std::max(kLeastLookAhead, kLookAhead / std::max<std::size_t>(paths.size(), 1)),
        [this](const std::string& cause) { skip(cause); }};
    for (const std::string& path : paths) files_.emplace_back(path, context);
  }

  ReplayTotals run() {
    while (!files_.empty()) {
      RecordingFile& file = *std::ranges::min_element(files_, {}, &RecordingFile::nextTime);
      if (file.nextTime() == kNever) break;
      feed(file.name(), file.next());
    }
    passReads();
    pipeline_.finish();
    return totals_;
  }

 private:
  void feed(const std::string& file, RecordingFile::Entry entry) {
    if (entry.time < latest_ && !std::exchange(told_of_disorder_, true)) {
      problems_(fmt::format(
          "{}:{}: this line is too far out of order to be put in its place; sort the file by time, "
          "or give its parts as separate files",
          file, entry.line_number));
    }
    latest_ = std::max(latest_, entry.time);
    if (auto* read = std::get_if<Read>(&entry.line)) {
      reads_.push_back(std::move(*read));
      if (reads_.size() == kReadsInBatch) passReads();
    } else {
      passReads();
      try {
        pipeline_.onObservation(std::get<Observation>(entry.line));
      } catch (const Error& error) {
        skip(fmt::format("{}:{}: {}", file, entry.line_number, error.what()));
        return;
      }
    }
    ++totals_.good_lines;
  }

  void passReads() {
    pipeline_.onReads(reads_);
    reads_.clear();
  }

  void skip(const std::string& cause) {
    if (totals_.bad_lines++ == 0) totals_.first_fault = cause;
    problems_(cause);
  }

  using LineBuffer = std::array<char, recording::kLongestLine + 1>;

  Pipeline& pipeline_;
  const ProblemSink& problems_;
  /// Left uninitialised, so that only as much of it as the longest line needs becomes resident.
  std::unique_ptr<LineBuffer> line_buffer_ = std::make_unique_for_overwrite<LineBuffer>();
  std::deque<RecordingFile> files_;
  std::vector<Read> reads_;
  ReplayTotals totals_;
  Time latest_ = kLongAgo;
  bool told_of_disorder_ = false;
};

}  // namespace

ReplayTotals replayRecordings(std::span<const std::string> paths, Pipeline& pipeline,
                              const ProblemSink& problems) {
  return Replay(paths, pipeline, problems).run();
}

}  // namespace edge
