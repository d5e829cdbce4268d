#pragma once

#include <filesystem>
#include <vector>

#include "store/commit.h"
#include "store/store.h"

/// How another process has the running agent change the store, which has only one writer. A request
/// is an empty file in the data_dir whose name says it all, so it is never seen half written and
/// can be made on a full disk. The agent removes it once it is committed. Ids are never reused, so
/// carrying one out twice does no harm.
namespace edge::store {

/// The names in the selection must be publishable, or empty.
std::filesystem::path requestFile(const std::filesystem::path& data_dir, const Request& request);

std::vector<Request> findRequests(const std::filesystem::path& data_dir);

/// For a command. It opens the store itself if no agent has it, and otherwise leaves the request
/// and waits. Throws Error.
void haveCarriedOut(const Request& request, const Store::Options& options);

}  // namespace edge::store
