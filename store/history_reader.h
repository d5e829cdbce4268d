#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "store/address.h"
#include "store/batch.h"
#include "store/health.h"
#include "store/snapshots.h"
#include "store/sqlite.h"

namespace edge::store {

/// A read-only connection to the journal and the snapshot, for any thread or process, whether the
/// agent is running, stopped or crashed. It holds no lock between calls, so a slow caller neither
/// blocks the writer nor makes its log grow. For one thread at a time. Failures are an Error.
/// Make one for each task, since a repair replaces the file.
///
///     HistoryReader history({data_dir});
///     if (auto snapshot = history.latestSnapshot()) restore(snapshot->bytes);
///     for (auto chunks = history.afterSnapshot(); auto chunk = chunks.next();) apply(*chunk);
class HistoryReader {
 public:
  /// Goes through the chunks that were there when it was made. It must not outlive its reader.
  class Chunks {
   public:
    std::optional<JournalChunk> next();

    /// How many chunks were passed over so far, because their checksum was wrong, damage had taken
    /// them, or retention removed them after this was made.
    std::int64_t missed() const { return missed_; }

   private:
    friend class HistoryReader;

    void fetch();

    Database* database_ = nullptr;
    /// The ids still to fetch.
    std::int64_t low_ = 1;
    std::int64_t high_ = 0;
    bool backwards_ = false;
    std::deque<JournalChunk> fetched_;
    std::int64_t missed_ = 0;
  };

  enum class Start { kAtTime, kAtCheckpoint };

  /// An empty history.
  HistoryReader() = default;
  /// A store that does not exist, or is older than the journal, has an empty history.
  explicit HistoryReader(const Address& address);
  HistoryReader(const HistoryReader&) = delete;
  HistoryReader& operator=(const HistoryReader&) = delete;
  ~HistoryReader() = default;

  std::optional<Snapshot> latestSnapshot();

  /// What follows the snapshot that latestSnapshot() last gave, or else the latest. In a store that
  /// has never had one, that is the whole journal. If damage took the snapshot, it is nothing.
  Chunks afterSnapshot();

  /// From the first chunk that reaches `time`. With kAtCheckpoint, from the last checkpoint at or
  /// before `time`, or from the oldest chunk if none of those is kept.
  Chunks from(Time time, Start start = Start::kAtTime);

  /// Back from the last chunk that begins by `until`.
  Chunks newestFirst(Time until = kNever);

  /// Nothing if the journal is empty.
  std::optional<TimeSpan> span();

 private:
  Chunks startingAt(std::int64_t id);

  std::optional<Database> database_;
  std::optional<SnapshotHead> snapshot_;
};

}  // namespace edge::store
