#include "tests/crash/process.h"

#include <fmt/core.h>

#include "store/history_reader.h"

namespace edge::crash {
namespace {

/// Little enough that retention is at work in most trials.
constexpr store::Limits kStoreLimits{.history_bytes = 12'000};
constexpr std::int64_t kBallastBytes = 4096;
/// Far more than the longest backlog of a trial needs.
constexpr int kMostRoundsToDrain = 2000;

}  // namespace

Process::Process(const Site& site, store::Address address, int number, Warehouse& warehouse,
                 const Stage& stage)
    : site_(site),
      address_(std::move(address)),
      warehouse_(warehouse),
      stage_(stage),
      durable_(site, fmt::format("run{}", number), *this, counters_) {}

void Process::start() {
  store_.emplace(
      store::Store::Options{address_, site_.agent_id, kUplinks, kStoreLimits, kBallastBytes},
      counters_);
  if (const std::string repair = store_->health().repair; !repair.empty())
    throw Violation("damage: " + repair);
  stage_.judge.onStarted(address_);
  store::HistoryReader history = stage_.sabotage == Sabotage::kRecoverNothing
                                     ? store::HistoryReader()
                                     : store::HistoryReader(address_);
  for (const std::string& warning : durable_.recover(history, warehouse_.utc())) onProblem(warning);

  pipeline().start(warehouse_.utc() - pipeline().calendar().ahead());
  pipeline().onObservation(Health{pipeline().now(), "dock", Health::kUp, ""});
  submit(durable_.takeBatch(false), true);
  outbox_.emplace(address_);
  for (const std::string& uplink : kUplinks)
    links_.try_emplace(uplink, uplink, store_->position(uplink), stage_);
  // Uplinks do not wait for the first commit.
  if (stage_.random.chance(0.5)) deliver();
  commit();
}

void Process::turn() {
  stage_.fuse.take(Step::kTakeInput);
  warehouse_.play(pipeline());
  const bool with_snapshot = stage_.random.chance(0.08) || store_->wantsSnapshot();
  submit(durable_.takeBatch(with_snapshot), with_snapshot);
  if (stage_.random.chance(0.5)) commit();
  if (stage_.random.chance(0.6)) deliver();
  for (auto& [uplink, link] : links_) {
    if (stage_.random.chance(0.04)) link.breakConnection();
  }
}

void Process::drain() {
  warehouse_.ringBell(pipeline());
  submit(durable_.takeBatch(false), true);
  commit();
  for (int round = 0;
       round < kMostRoundsToDrain && store_->extent().removed < store_->extent().last; ++round) {
    deliver();
    if (round % 4 == 0) commit();
  }
}

void Process::stop() {
  pipeline().stop(warehouse_.utc() - pipeline().calendar().ahead());
  submit(durable_.takeLastBatch(), true);
  commit();
  breakConnections();
  outbox_.reset();
  store_.reset();
}

void Process::breakConnections() {
  for (auto& [uplink, link] : links_) link.breakConnection();
}

void Process::onProblem(std::string_view line) { throw Violation("problem: " + std::string(line)); }

void Process::submit(store::Batch batch, bool with_state) {
  if (batch.empty()) return;
  if (!batch.messages.empty()) {
    const Message message = batch.messages.back();
    if (stage_.sabotage == Sabotage::kEmitTwice) batch.messages.push_back(message);
    if (stage_.sabotage == Sabotage::kSendBeforeCommit)
      stage_.judge.onArrival("plant", {.name = message.name, .payload = message.body});
  }
  waiting_.push_back({std::move(batch)});
  if (with_state) waiting_.back().state = stateOf(pipeline().engine());
}

void Process::commit() {
  stage_.fuse.take(Step::kCommit);
  store::Commit commit{.progress = std::exchange(progress_, {})};
  for (const Offer& offer : waiting_) commit.batches.push_back(offer.batch);
  stage_.judge.onCommitting(std::exchange(waiting_, {}));
  store_->commit(commit, warehouse_.utc());
  stage_.judge.onCommitted();
  stage_.fuse.take(Step::kAnnounceCommit);
}

void Process::deliver() {
  for (auto& [uplink, link] : links_) link.work(*outbox_, warehouse_.utc(), progress_[uplink]);
}

}  // namespace edge::crash
