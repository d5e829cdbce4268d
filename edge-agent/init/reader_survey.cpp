#include "edge-agent/init/reader_survey.h"

#include <fmt/core.h>

#include <charconv>
#include <set>

#include "core/reader_names.h"
#include "readers/driver.h"

namespace edge::init {
namespace {

/// The most that the driver takes, whatever a reader claims.
constexpr std::uint16_t kMostSurveyedAntennas = 512;

/// Listens to a driver until its reader is up or down.
class ReaderSurvey {
 public:
  explicit ReaderSurvey(const std::string& address) : found_{address, "A reader", {}} {
    try {
      const Setting table = Setting::parse(readerTable(address))["readers"][StarterReader::kName];
      driver_ = readers::makeDriver(table, names_.intern(table.name()), counters_);
    } catch (const Error&) {
      throw Error(fmt::format("--reader: {} is not HOST or HOST:PORT", quote(address)));
    }
  }

  StarterReader run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { over_.request_stop(); });
    driver_->run([this](const Report& report) { onReport(report); }, over_.get_token());
    if (!is_up_) throw Error(fmt::format("nothing was written, as the reader is down: {}", cause_));
    if (found_.antennas.empty()) {
      throw Error("nothing was written, as the reader finds no antenna on any of its ports");
    }
    return found_;
  }

 private:
  void onReport(const Report& report) {
    for (const Observation& observation : report.others) {
      const auto* health = std::get_if<Health>(&observation);
      if (health == nullptr || over_.stop_requested()) continue;
      const bool is_down = health->state == Health::kDown;
      if (const auto antenna = names_.findPort(health->source)) {
        if (is_down) empty_ports_.insert(antenna->number);
        continue;
      }
      is_up_ = !is_down;
      cause_ = health->reason;
      if (is_up_) takeFacts();
      over_.request_stop();
    }
  }

  void takeFacts() {
    std::uint16_t ports = 0;
    for (const auto& [name, value] : driver_->describe()) {
      if (name == "Model") found_.model = value;
      if (name == "Antennas") std::from_chars(value.data(), value.data() + value.size(), ports);
    }
    for (std::uint16_t port = 1; port <= std::min(ports, kMostSurveyedAntennas); ++port) {
      if (!empty_ports_.contains(port)) found_.antennas.push_back(port);
    }
  }

  ReaderNames names_;
  Counters counters_;
  std::unique_ptr<readers::Driver> driver_;
  std::stop_source over_;
  StarterReader found_;
  std::set<std::uint16_t> empty_ports_;
  bool is_up_ = false;
  std::string cause_ = "it did not start reading";
};

}  // namespace

StarterReader surveyReader(const std::string& address, const std::stop_token& stop) {
  return ReaderSurvey(address).run(stop);
}

}  // namespace edge::init
