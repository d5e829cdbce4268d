#pragma once

#include <filesystem>
#include <string_view>

#include "store/sqlite.h"

namespace edge::store {

std::filesystem::path storeFile(const std::filesystem::path& data_dir);

/// Opens the store for writing, making it or bringing it up to today's format. Throws Error, and
/// changes nothing, for a file that is no store, has a newer format or belongs to another agent.
/// The caller holds the FolderLock.
Database openForWriting(const std::filesystem::path& data_dir, std::string_view agent_id);

}  // namespace edge::store
