// A pipeline and a real store in virtual time.
//
//   endurance week FOLDER TAGS_A_MINUTE   prints memory and disk for each day; fails if they grow
//   endurance stock FOLDER TAGS           leaves a site whose agent crashed with so many present

#include <fmt/core.h>
#include <malloc.h>

#include <fstream>
#include <optional>

#include "core/clock.h"
#include "edge-agent/journal/durable_pipeline.h"
#include "store/store.h"

namespace edge {
namespace {

constexpr const char* kSite = R"(
agent = { id = "bench", rules = "rules.sql" }
store = { history_age = "24h" }
zones.inbound = { antennas = "dock:1", timeout = "30s" }
zones.rack = { antennas = "dock:2", timeout = "30s" }
)";

constexpr const char* kRules = R"(
CREATE RULE moved AS SELECT epc FROM arrival
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'storing');
CREATE RULE busy AS SELECT zone, COUNT(*) AS n FROM arrival [RANGE 1 HOUR SLIDE 10 MINUTES]
  GROUP BY zone EMIT Alert;
CREATE RULE never_stored AS
  SELECT a.epc FROM SEQ(arrival a, NOT arrival b) BY epc WITHIN 30 MINUTES
  WHERE a.zone = 'inbound' AND b.zone = 'rack' EMIT Alert;
)";

/// Every message counts as delivered by the next commit.
class Board final : private Results {
 public:
  Board(const std::filesystem::path& folder, std::string_view rules, Time start) {
    std::filesystem::remove_all(folder / "state");
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "site.toml") << kSite;
    std::ofstream(folder / "rules.sql") << rules;
    const Site site = Site::load(folder / "site.toml");
    store_ = std::make_unique<store::Store>(
        store::Store::Options{{site.data_dir}, site.agent_id, {{"plant"}}, site.store}, counters_);
    durable_ = std::make_unique<journal::DurablePipeline>(site, "run", static_cast<Results&>(*this),
                                                          counters_);
    store::HistoryReader history({site.data_dir});
    durable_->recover(history, start);
    durable_->pipeline().start(start);
    durable_->pipeline().onObservation(Health{start, "dock", Health::kUp, ""});
  }

  void read(Time time, std::int64_t serial, std::uint16_t antenna) {
    const Read read{.time = time,
                    .epc = Epc::parse(fmt::format("3074257BF7194E40{:08X}", serial)),
                    .antenna = antenna};
    durable_->pipeline().onReads({&read, 1});
  }

  void commit(Time now) {
    durable_->pipeline().onProgress(ReaderId(), now);
    store::Commit commit{.progress = {{"plant", {store_->extent().last}}}};
    commit.batches.push_back(durable_->takeBatch(store_->wantsSnapshot()));
    store_->commit(commit, now);
    while (store_->hasChores()) store_->commit({}, now);
  }

  std::uint64_t messages() { return counters_["store.messages"].total(); }
  double fileBytes() const {
    return static_cast<double>(std::filesystem::file_size(store_->address().file()));
  }

 private:
  void onMessage(Time /*time*/, Message /*message*/) override {}
  void onOutput(Time /*time*/, const OutputChange& /*change*/) override {}
  void onProblem(std::string_view line) override { fmt::print(stderr, "{}\n", line); }

  Counters counters_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<journal::DurablePipeline> durable_;
};

/// Each tag is new. It spends two minutes inbound, and then all but one in ten five in the rack.
void passMinute(Board& board, Time start, std::int64_t minute, std::int64_t tags_a_minute) {
  for (Duration round{}; round < 1min; round += 10s) {
    Time time = start + minute * 1min + round;
    for (std::int64_t age = 0; age < std::min<std::int64_t>(7, minute + 1); ++age) {
      for (std::int64_t tag = 0; tag < tags_a_minute; ++tag) {
        const std::int64_t serial = (minute - age) * tags_a_minute + tag;
        if (age < 2 || serial % 10 != 0) board.read(time += 100us, serial, age < 2 ? 1 : 2);
      }
    }
  }
}

int runWeek(const std::filesystem::path& folder, std::int64_t tags_a_minute) {
  constexpr std::int64_t kMinutesADay = 1440;
  // By then the history has reached its age, and every table its size.
  constexpr std::int64_t kSettledDay = 3;
  constexpr double kMostGrowth = 1.1;
  const Time start = currentUtc();
  Board board(folder, kRules, start);
  std::array<double, 2> settled{};
  bool is_flat = true;
  for (std::int64_t minute = 0; minute < 7 * kMinutesADay; ++minute) {
    passMinute(board, start, minute, tags_a_minute);
    if ((minute + 1) % 10 == 0) board.commit(start + (minute + 1) * 1min);
    if ((minute + 1) % kMinutesADay != 0) continue;
    const struct mallinfo2 heap = mallinfo2();
    const std::array sizes{static_cast<double>(heap.uordblks + heap.hblkhd), board.fileBytes()};
    const std::int64_t day = (minute + 1) / kMinutesADay;
    fmt::print("  day {}: {:9} messages so far, heap {:6.2f} MB, store.db {:6.2f} MB\n", day,
               board.messages(), sizes[0] / 1e6, sizes[1] / 1e6);
    if (day <= kSettledDay) settled = sizes;
    is_flat =
        is_flat && sizes[0] <= settled[0] * kMostGrowth && sizes[1] <= settled[1] * kMostGrowth;
  }
  return is_flat ? 0 : 1;
}

int leaveStock(const std::filesystem::path& folder, std::int64_t tags) {
  const Time start = currentUtc() - 1min;
  Board board(folder, "", start);
  board.commit(start);
  for (std::int64_t serial = 0; serial < tags; ++serial) {
    board.read(start + serial * 10us, serial, 1);
    board.read(start + serial * 10us + 5us, serial, 1);
    if (serial % 10'000 == 0) board.commit(start + serial * 10us + 5us);
  }
  board.commit(start + tags * 10us + 2s);
  return 0;
}

}  // namespace
}  // namespace edge

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  try {
    const auto run = arguments.at(0) == "week" ? edge::runWeek : edge::leaveStock;
    return run(arguments.at(1), std::stoll(arguments.at(2)));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
