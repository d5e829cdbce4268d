#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/observation.h"
#include "net/tcp_address.h"
#include "readers/llrp/emulator/tag_encoder.h"

namespace edge::readers::llrp {

/// An Impinj-like LLRP reader on a socket, with 4 inputs and 8 outputs, that reads whatever it is
/// told to. It serves one client at a time, on threads of its own. Any thread may call it.
class EmulatedReader {
 public:
  /// Listens at once; port 0 takes a free one. Throws Error.
  EmulatedReader(const net::TcpAddress& address, std::uint16_t antennas);
  /// Gives what is still unsent a moment to leave, then hangs up.
  ~EmulatedReader();

  std::uint16_t port() const;

  /// True while a client is connected and its ROSpec is running.
  bool isReading() const;

  /// Reports the reads, with their times as the reader's clock. They are lost unless isReading().
  /// Blocks while the client is a megabyte behind.
  void send(std::span<const Read> reads);

  /// Tells the client, if it is a change. Inputs start low.
  void setInput(Time time, std::uint16_t port, bool state);

  /// As a client last set it. Outputs start low.
  bool output(std::uint16_t port) const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace edge::readers::llrp
