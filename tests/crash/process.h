#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "edge-agent/journal/durable_pipeline.h"
#include "store/store.h"
#include "tests/crash/link.h"
#include "tests/crash/warehouse.h"

namespace edge::crash {

inline const std::vector<std::string> kUplinks{"cloud", "plant"};

/// One run of the agent: its real pipeline, journal, recovery, store and windows. The seed takes
/// the place of its threads, and says whose turn it is. Once the fuse has blown, a call throws
/// Crash or an Error of the store, and only breakConnections() may follow.
class Process final : private Results {
 public:
  Process(const Site& site, store::Address address, int number, Warehouse& warehouse,
          const Stage& stage);

  /// Up to the first commit.
  void start();
  /// Takes a second of input, and may commit and deliver.
  void turn();
  /// With no more input but the bell, until all should have been delivered.
  void drain();
  void stop();
  void breakConnections();

 private:
  void onMessage(Time /*time*/, Message /*message*/) override {}
  void onOutput(Time /*time*/, const OutputChange& /*change*/) override {}
  void onProblem(std::string_view line) override;

  Pipeline& pipeline() { return durable_.pipeline(); }
  void submit(store::Batch batch, bool with_state);
  void commit();
  void deliver();

  const Site& site_;
  store::Address address_;
  Warehouse& warehouse_;
  Stage stage_;
  Counters counters_;
  journal::DurablePipeline durable_;
  std::optional<store::Store> store_;
  std::optional<store::OutboxReader> outbox_;
  std::map<std::string, Link> links_;
  std::vector<Offer> waiting_;
  std::map<std::string, store::Progress> progress_;
};

}  // namespace edge::crash
