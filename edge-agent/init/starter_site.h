#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace edge::init {

/// The reader of a new site, and the name that the site file gives it.
struct StarterReader {
  static constexpr const char* kName = "dock";

  /// The defaults are those of the simulator's first door.
  std::string address = "127.0.0.1:5084";
  /// Empty when the reader has not been asked.
  std::string model;
  /// At least one.
  std::vector<std::uint16_t> antennas{1, 2};
};

struct Starter {
  std::string site_file = "site.toml";
  std::string agent_id;
  StarterReader reader;
  /// A URL. With none, the agent prints its messages.
  std::string broker;
};

struct StarterFile {
  /// Relative to the site's folder.
  std::string name;
  std::string text;
};

/// The site file, and then its rules and their test cases. Throws Error for an id or a broker that
/// `check` would refuse.
std::vector<StarterFile> starterFiles(const Starter& starter);

/// The `[readers.NAME]` table of that site file.
std::string readerTable(const std::string& address);

}  // namespace edge::init
