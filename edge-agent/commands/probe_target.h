#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/reader_names.h"
#include "readers/driver.h"

namespace edge::commands {

/// The reader that `probe` was asked to show.
struct ProbeTarget {
  /// An address, a serial port or a site file, and any number of KEY=VALUE.
  std::vector<std::string> words;
  std::string driver;
  /// Which of a site file's readers.
  std::string reader;

  /// Makes its driver as `run` would, and puts its name in `names`. Throws Error.
  std::unique_ptr<readers::Driver> makeDriver(ReaderNames& names, Counters& counters) const;
};

}  // namespace edge::commands
