#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "edge-agent/config/site.h"
#include "edge-agent/journal/durable_pipeline.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/control.h"
#include "edge-agent/live/intake.h"
#include "edge-agent/live/mailbox.h"
#include "edge-agent/service_manager.h"
#include "edge-agent/tables/table_commands.h"
#include "edge-agent/tables/table_files.h"
#include "edge-agent/tier/beacon.h"
#include "edge-agent/tier/inlet.h"
#include "store/writer.h"
#include "transport/delivery.h"

namespace edge {

/// The daemon: readers, pipeline, store and uplinks.
class Agent final : public Control, private Results, private cleaning::OrderedSink {
 public:
  /// For a site that checkSite() has passed. It touches no reader, store or broker.
  explicit Agent(const Site& site);

  /// Before run(), which `observer` outlasts.
  void observe(Observer& observer) { observers_.push_back(&observer); }

  /// Works until `stop` is requested. Throws Error when the store cannot be opened.
  void run(const std::stop_token& stop);

  /// Reads the site's files again, and logs what came of it. For any thread but run()'s.
  void reload();

  std::shared_ptr<const Site> site() const override;
  Counters& counters() override { return counters_; }
  void inspect(const std::function<void(const Pipeline&)>& look) override;
  Json status() override;
  bool changeTable(TableChange change) override;
  void reconfigure(const std::function<Site()>& load, const std::function<void()>& keep) override;

 private:
  Pipeline& pipeline() { return durable_.pipeline(); }

  void onMessage(Time time, Message message) override;
  void onOutput(Time time, const OutputChange& change) override;
  void onProblem(std::string_view line) override { printer_.onProblem(line); }

  void onReads(std::span<const Read> reads) override;
  void onObservation(const Observation& observation) override;
  void onProgress(ReaderId reader, Time progress) override;
  void advanceTo(Time now) override;

  void start();
  void work(const std::stop_token& stop);
  void shutDown();
  void switchTo(const std::shared_ptr<const Site>& site, const std::function<void()>& keep);
  /// What follows both a start and a reload.
  void takeUpSite();
  void joinSiteTier();
  void handOver(store::Batch batch);
  void handOver() { handOver(durable_.takeBatch(writer_->wantsSnapshot())); }
  Json currentStatus();
  void publishStatus();

  /// Only run()'s thread changes `site_`, and it needs no lock to read it.
  mutable std::mutex site_mutex_;
  std::shared_ptr<const Site> site_;
  /// One reload at a time, so that none starts from files that another is about to change.
  std::mutex reload_mutex_;
  std::optional<std::string> reload_error_;

  ServiceManager service_;
  std::string run_id_;
  Time started_;
  Duration ahead_at_start_{};
  Counters counters_;
  LinePrinter printer_;
  std::vector<Observer*> observers_;
  journal::DurablePipeline durable_;
  std::optional<tables::TableReloader> tables_;
  Intake intake_;
  Mailbox mailbox_;
  tables::TableCommands commands_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<store::Writer> writer_;
  transport::Delivery delivery_;
  /// These two are for the site tier.
  std::list<tier::Beacon> beacons_;
  std::optional<tier::Inlet> inlet_;
  std::string last_status_;
};

}  // namespace edge
