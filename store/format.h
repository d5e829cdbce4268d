#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "store/sqlite.h"

namespace edge::store {

inline constexpr std::int64_t kFormat = 2;
inline constexpr int kPageBytes = 4096;

/// The file is sound, but is not this agent's to write: it is another program's or another agent's,
/// or has a newer format. It has not been changed.
class Refused : public Error {
 public:
  using Error::Error;
};

/// The format of the file, or 0 for an empty one. Throws Refused or Damage.
std::int64_t checkFormat(Database& database);

void refuseNewerFormat(std::string_view file, std::int64_t application_id, std::int64_t format);
void refuseOtherOwner(std::string_view file, std::string_view owner, std::string_view agent_id);

/// Throws Refused or Damage unless the store is this agent's.
void checkOwner(Database& database, std::int64_t format, std::string_view agent_id);

/// Opens a store, making it or bringing it up to today's format. The caller holds the FolderLock.
/// Closing leaves the log as it is, until checkpointOnClose() says otherwise.
Database openForWriting(const std::filesystem::path& file, const std::string& vfs,
                        std::string_view agent_id);

}  // namespace edge::store
