#pragma once

#include <memory>
#include <stdexcept>

#include "readers/modbus/options.h"
#include "readers/modbus/request.h"

namespace edge::readers::modbus {

/// The bus could not be opened.
class BusError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A TCP connection or a serial line, through libmodbus. Its calls block for up to a few timeouts.
class Bus {
 public:
  /// Does no I/O. `options` outlive it.
  explicit Bus(const Options& options);
  ~Bus();

  /// Does nothing if it is open. Throws BusError.
  void open();
  void close();

  /// It must be open. A failure may close it.
  Reply ask(const Request& request);

  /// Throws away what comes on a serial line, until a timeout passes with nothing.
  void awaitQuiet();

  /// Makes an ask() over TCP give up at once. A serial line cannot be left in mid-request, as two
  /// units might then speak together. Any thread may call it.
  void abandon();

 private:
  Reply failure(int error);

  struct State;
  const Options& options_;
  std::unique_ptr<State> state_;
};

}  // namespace edge::readers::modbus
