#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value_json.h"
#include "edge-agent/journal/durable_pipeline.h"
#include "store/store.h"
#include "tests/support/support.h"

namespace edge::test {

/// A pipeline and a real store in virtual time, which can lose power. Its site has the zones
/// `rack-a` (store:1) and `rack-b` (store:2), and the output `red`. Times are test::at().
class Gateway final : private Results {
 public:
  explicit Gateway(std::string_view rules, std::string_view more_site = "");
  /// Goes on from a store that was kept.
  void takeStore(const std::filesystem::path& file) const;

  /// These three change the files, as a user would.
  void writeRules(std::string_view rules) const { folder_.write("rules.sql", rules); }
  void writeTable(std::string_view csv) const { folder_.write("table.csv", csv); }
  void writeSite(std::string_view more_site) const;
  Site site() const { return Site::load(folder_.path() / "site.toml"); }

  void boot(double seconds) { boot(at(seconds)); }
  void boot(Time utc);
  /// What is not committed is lost.
  void cutPower();
  void stop(double seconds);
  void reload();

  /// Each of these commits. `members` is a recording line but for its braces, `stream` and `time`.
  void feed(double seconds, std::string_view stream, std::string_view members);
  void advanceTo(double seconds);
  void stepClock(Duration step);
  void commit(bool with_snapshot = false);

  Pipeline& pipeline() { return durable_->pipeline(); }
  store::Store& store() { return *store_; }

  /// The committed messages of a rule or stream, and their bodies.
  std::vector<Message> messages(std::string_view name) const;
  std::vector<Json> sent(std::string_view name) const;
  /// One member of each alert's data, as "a b? c", where `?` marks what is uncertain.
  std::string told(std::string_view rule, const std::string& member) const;

  Counters counters;
  std::vector<std::string> warnings;
  int lamps_lit = 0;
  std::size_t snapshot_bytes = 0;

 private:
  void onMessage(Time /*time*/, Message /*message*/) override {}
  void onOutput(Time /*time*/, const OutputChange& change) override { lamps_lit += change.state; }
  void onProblem(std::string_view line) override { warnings.emplace_back(line); }

  store::Address address() const { return {folder_.path() / "state"}; }

  TempFolder folder_;
  int boots_ = 0;
  std::optional<store::Store> store_;
  std::unique_ptr<journal::DurablePipeline> durable_;
};

}  // namespace edge::test
