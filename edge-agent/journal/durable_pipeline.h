#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "edge-agent/journal/encoder.h"
#include "edge-agent/pipeline/pipeline.h"
#include "store/batch.h"
#include "store/history_reader.h"

namespace edge::journal {

/// A pipeline that can be carried over a crash. It gathers messages together with the journal that
/// caused them, and takes its state back from what was committed. It has no thread, reads no clock
/// and writes no file.
///
///     DurablePipeline durable(site, run_id, results, counters);
///     durable.recover(history, utc);
///     durable.pipeline().start(utc - durable.pipeline().calendar().ahead());
///     while (...) { feed(durable.pipeline()); store.write(durable.takeBatch(wants_snapshot)); }
class DurablePipeline final : private Results {
 public:
  /// `results` sees each message too, before it is committed. It and `counters` outlive this.
  /// Throws Error for a fault in the site.
  DurablePipeline(Site site, std::string run_id, Results& results, Counters& counters,
                  RuleSet::Options options = {});

  /// recover() may replace it.
  Pipeline& pipeline() { return *pipeline_; }
  const Pipeline& pipeline() const { return *pipeline_; }

  /// Comes first, when the wall clock shows `utc`. What cannot be read is left out, and told in
  /// the lines that it gives.
  std::vector<std::string> recover(store::HistoryReader& history, Time utc);

  /// Adds a message that must not be seen before what caused it is committed.
  void add(Message message);

  /// All since the last call, which is nothing if the rules were given nothing and gave nothing. It
  /// has a snapshot if one is wanted, or needed because the site has changed.
  store::Batch takeBatch(bool wants_snapshot);
  /// After Pipeline::stop(). Its snapshot lets even rules over `read` go on.
  store::Batch takeLastBatch();

  /// `history` is null unless it has every batch that was taken. Gives warnings.
  std::vector<std::string> switchTo(Site site, Pipeline::Plan plan, std::span<const Health> health,
                                    store::HistoryReader* history);

 private:
  struct Restoration {
    bool is_same_site = false;
    /// The pipeline has the rules of the snapshot, and not yet the site's.
    bool has_former_rules = false;
    rules::Engine::Restored engine{};
  };

  void onMessage(Time time, Message message) override;
  void onOutput(Time time, const OutputChange& change) override { results_.onOutput(time, change); }
  void onProblem(std::string_view line) override { results_.onProblem(line); }

  void makePipeline(const Site& site);
  Restoration restore(const store::Snapshot& snapshot, bool has_tail);
  void warmUp(std::span<const std::string> rules, store::HistoryReader& history);
  /// Moves the encoder's chunk to the batch.
  void gatherJournal();
  void watchClock();
  store::Batch take(bool wants_snapshot, bool is_last);

  Site site_;
  std::string run_id_;
  Results& results_;
  Counters& counters_;
  RuleSet::Options options_;
  bool keeps_forwarded_;
  Encoder encoder_;
  std::unique_ptr<Pipeline> pipeline_;
  store::Batch batch_;
  bool needs_snapshot_ = true;
  /// Calendar::ahead() when a message was last marked.
  std::optional<Duration> unset_ahead_;
};

}  // namespace edge::journal
