#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "net/tcp_address.h"
#include "readers/llrp/emulator/emulated_reader.h"
#include "readers/simulator/simulation.h"

namespace edge::readers::simulator {

/// Serves a simulation in real time, each of its stations as an LLRP reader.
class Server {
 public:
  /// Listens on ports counting up from `first`, or on any free ones when its port is 0. Throws
  /// Error. The simulation must outlive it.
  Server(Simulation& simulation, const net::TcpAddress& first);

  /// One for each station.
  const std::vector<std::string>& addresses() const { return addresses_; }

  /// Waits for a client, so that nothing happens unseen, and then runs the simulation to its end.
  void run(const std::stop_token& stop);

 private:
  void awaitClients(const std::stop_token& stop) const;
  void send(const Tick& tick, Duration shift);

  Simulation& simulation_;
  std::vector<std::unique_ptr<llrp::EmulatedReader>> readers_;
  std::vector<std::string> addresses_;
};

}  // namespace edge::readers::simulator
