#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "edge-agent/journal/format.h"
#include "edge-agent/pipeline/journal.h"
#include "store/batch.h"

namespace edge::journal {

/// Turns what it is told into chunks for the store.
class Encoder final : public Journal {
 public:
  void onEvent(const Event& event, const Catalog& catalog) override;
  void onTableChange(const TableChange& change) override;
  void onImpaired(Time time, const Impaired& impaired) override;
  void onStart(Time time) override;
  void onCalendar(Time time, const Calendar& calendar) override;
  void onAlert(const std::string& subject, const std::optional<std::string>& raise) override;
  void onForwarded(Time time, std::uint64_t seq, std::string_view line) override;
  void onBookmark(const std::string& name, const std::string& bytes) override;
  void onReached(Time time) override;
  void onCheckpoint(Time time, std::string_view tables) override;

  bool isEmpty() const { return !chunk_; }
  /// All since the last call. Streams must not be renumbered between two calls.
  std::optional<store::JournalChunk> take();

  /// For a journal that goes on from `time`.
  void resumeAt(Time time) { latest_ = time; }

 private:
  void open(Time time);
  void stamp(Tag tag, Time time);
  std::size_t declare(StreamId stream, const Schema& schema);

  ArchiveWriter out_;
  std::optional<store::JournalChunk> chunk_;
  Time latest_ = kLongAgo;
  /// Those of this chunk, in the order of their numbers.
  std::vector<StreamId> declared_;
};

}  // namespace edge::journal
