#include "edge-agent/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "edge-agent/replay/export_file.h"
#include "edge-agent/replay/recording_file.h"

namespace edge {
namespace {

/// Lines, shared among the files. It holds the largest backlog that a stalled reader delivers.
constexpr std::size_t kLookAhead = 70'000;
constexpr std::size_t kLeastLookAhead = 4'096;
constexpr std::size_t kReadsInBatch = 256;
constexpr std::uint64_t kLinesBetweenProgress = 4'096;

/// Nothing when one of them is a pipe.
std::optional<std::uint64_t> totalSize(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  for (const std::string& path : paths) {
    std::error_code failure;
    total += std::filesystem::file_size(path, failure);
    if (failure) return std::nullopt;
  }
  return total;
}

class Replay {
 public:
  Replay(const ReplayInputs& inputs, const Site& site, Pipeline& pipeline)
      : inputs_(inputs), pipeline_(pipeline), total_bytes_(totalSize(inputs.paths)) {
    const ProblemSink on_bad_line = [this](std::string_view cause) { skip(cause); };
    const RecordingFile::Context context{
        pipeline.catalog(), pipeline.readers(), *line_buffer_,
        std::max(kLeastLookAhead, kLookAhead / std::max<std::size_t>(inputs.paths.size(), 1)),
        on_bad_line};
    const exports::Context export_context{inputs.exports,
                                          site,
                                          pipeline.catalog(),
                                          pipeline.readers(),
                                          pipeline.readers().size(),
                                          on_bad_line,
                                          inputs.problems};
    bool has_export = false;
    for (const std::string& path : inputs.paths) {
      std::ifstream file = openInput(path);
      if (isExport(path, file)) {
        has_export = true;
        files_.push_back(std::make_unique<ExportFile>(path, file, export_context));
      } else {
        files_.push_back(std::make_unique<RecordingFile>(path, std::move(file), context));
      }
    }
    if (!has_export && inputs.exports != exports::Options()) {
      inputs.problems("no file is CSV, so --reader and the other options for CSV have no effect");
    }
  }

  ReplayTotals run() {
    for (std::uint64_t lines = 1; !files_.empty(); ++lines) {
      InputFile& file = **std::ranges::min_element(files_, {}, &InputFile::nextTime);
      if (file.nextTime() == kNever) break;
      feed(file.name(), file.next());
      if (lines % kLinesBetweenProgress == 0) tellProgress(lines);
    }
    passReads();
    if (inputs_.runs_on) pipeline_.finish();
    return totals_;
  }

 private:
  void tellProgress(std::uint64_t lines) const {
    if (!inputs_.on_progress) return;
    ReplayProgress progress{lines};
    if (total_bytes_.value_or(0) > 0) {
      std::uint64_t done = 0;
      for (const auto& file : files_) done += file->bytesDone();
      progress.share =
          std::min(1.0, static_cast<double>(done) / static_cast<double>(*total_bytes_));
    }
    inputs_.on_progress(progress);
  }

  void feed(const std::string& file, InputFile::Entry entry) {
    if (entry.time < latest_ && !std::exchange(told_of_disorder_, true)) {
      inputs_.problems(fmt::format(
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

  void skip(std::string_view cause) {
    if (totals_.bad_lines++ == 0) totals_.first_fault = cause;
    inputs_.problems(cause);
  }

  using LineBuffer = std::array<char, recording::kLongestLine + 1>;

  const ReplayInputs& inputs_;
  Pipeline& pipeline_;
  std::optional<std::uint64_t> total_bytes_;
  /// Left uninitialised, so that only as much of it as the longest line needs becomes resident.
  std::unique_ptr<LineBuffer> line_buffer_ = std::make_unique_for_overwrite<LineBuffer>();
  std::vector<std::unique_ptr<InputFile>> files_;
  std::vector<Read> reads_;
  ReplayTotals totals_;
  Time latest_ = kLongAgo;
  bool told_of_disorder_ = false;
};

}  // namespace

ReplayTotals replayFiles(const ReplayInputs& inputs, const Site& site, Pipeline& pipeline) {
  return Replay(inputs, site, pipeline).run();
}

}  // namespace edge
