#pragma once

#include "edge-agent/pipeline/pipeline.h"

namespace edge {

/// Reads the journal into a pipeline's rules, which are muted while it lasts.
class Pipeline::Rehearsal : public JournalSkimmer {
 public:
  explicit Rehearsal(Pipeline& pipeline);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() override;

  /// How many table changes were refused by today's tables.
  std::size_t misfits() const { return misfits_; }

  void onEvent(const Event& event, const Catalog& catalog) override;
  void onTableChange(const TableChange& change) override;
  void onImpaired(Time time, const Impaired& impaired) override;
  void onStart(Time time) override;
  void onCalendar(Time time, const Calendar& calendar) override;
  void onReached(Time time) override;
  void onCheckpoint(Time time, std::string_view tables) override;

 protected:
  /// What comes before the first checkpoint would meet the wrong tables, and is left out.
  bool hasTables() const { return has_tables_; }
  /// Is given the rest of the first checkpoint.
  virtual void takeRegisters(ArchiveReader& /*in*/) {}

  Pipeline& pipeline_;

 private:
  RuleSet& rules_;
  bool has_tables_;
  std::size_t misfits_ = 0;
};

/// Reads it into the rest of the pipeline too.
class Pipeline::Recovery final : public Rehearsal {
 public:
  using Rehearsal::Rehearsal;

  void onEvent(const Event& event, const Catalog& catalog) override;
  void onCalendar(Time time, const Calendar& calendar) override;
  void onAlert(const std::string& subject, const std::optional<std::string>& raise) override;
  void onForwarded(Time time, std::uint64_t seq, std::string_view line) override;
  void onBookmark(const std::string& name, const std::string& bytes) override;

 private:
  void takeRegisters(ArchiveReader& in) override { pipeline_.restoreRegisters(in); }
};

}  // namespace edge
