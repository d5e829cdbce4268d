#include "readers/simulator/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"
#include "readers/llrp/protocol.h"

namespace edge::readers::simulator {
namespace {

/// How long after the first reader has a client the others may still get theirs.
constexpr Duration kClientGrace = 2s;

}  // namespace

Server::Server(Simulation& simulation, const net::TcpAddress& first) : simulation_(simulation) {
  const std::vector<Station>& stations = simulation.layout().stations;
  if (first.port + stations.size() > std::numeric_limits<std::uint16_t>::max()) {
    throw Error(fmt::format("{} readers do not fit from port {} up", stations.size(), first.port));
  }
  std::uint16_t next_port = first.port;
  for (const Station& station : stations) {
    net::TcpAddress address = first;
    if (next_port == llrp::kTlsPort) ++next_port;
    if (first.port != 0) address.port = next_port++;
    const auto antennas = static_cast<std::uint16_t>(station.antennas.size());
    readers_.push_back(std::make_unique<llrp::EmulatedReader>(address, antennas));
    address.port = readers_.back()->port();
    addresses_.push_back(address.text());
  }
}

void Server::awaitClients(const std::stop_token& stop) const {
  const auto is_reading = [](const auto& reader) { return reader->isReading(); };
  Time deadline = kNever;
  while (!stop.stop_requested() && currentTime() < deadline &&
         !std::all_of(readers_.begin(), readers_.end(), is_reading)) {
    if (std::any_of(readers_.begin(), readers_.end(), is_reading)) {
      deadline = std::min(deadline, currentTime() + kClientGrace);
    }
    std::this_thread::sleep_for(Simulation::kTickLength);
  }
}

void Server::send(const Tick& tick, Duration shift) {
  std::vector<std::vector<Read>> by_reader(readers_.size());
  for (const Read& read : tick.reads) {
    by_reader[indexOf(read.reader)].emplace_back(read).time += shift;
  }
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    if (!by_reader[reader].empty()) readers_[reader]->send(by_reader[reader]);
  }
  for (const Input& input : tick.inputs) {
    readers_[indexOf(input.reader)]->setInput(input.time + shift, input.port, input.state);
  }
}

void Server::run(const std::stop_token& stop) {
  log::info("waiting for a client");
  awaitClients(stop);
  if (stop.stop_requested()) return;
  log::info("the warehouse is at work");
  const Duration shift = currentTime() - Simulation::kStart;
  while (const Tick* tick = simulation_.next()) {
    std::this_thread::sleep_for(tick->time + shift - currentTime());
    if (stop.stop_requested()) return;
    send(*tick, shift);
  }
  log::info("the work is done");
}

}  // namespace edge::readers::simulator
