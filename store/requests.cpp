#include "store/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>
#include <thread>

#include "core/clock.h"

namespace edge::store {
namespace {

constexpr Duration kRequestPatience = 1min;

/// In the order of Request::Action.
constexpr std::array<std::string_view, 4> kActionNames{"retry", "discard", "discard-undelivered",
                                                       "verify"};

std::optional<Request> requestNamed(const std::filesystem::path& file) {
  std::istringstream parts(file.filename().string());
  std::string word;
  if (!std::getline(parts, word, '.') || word != "request") return std::nullopt;
  std::getline(parts, word, '.');
  const auto* const action = std::ranges::find(kActionNames, word);
  if (action == kActionNames.end()) return std::nullopt;
  Request request{.action = static_cast<Request::Action>(action - kActionNames.begin())};
  Selection& selection = request.selection;
  (parts >> selection.first_id).ignore();
  (parts >> selection.last_id).ignore();
  std::getline(parts, selection.uplink, '.');
  std::getline(parts, selection.name, '.');
  if (requestFile({}, request) != file.filename()) return std::nullopt;
  return request;
}

void askRunningAgent(const std::filesystem::path& file) {
  if (!std::ofstream(file)) {
    throw Error(fmt::format("{}: cannot leave a request for the agent: {}",
                            file.parent_path().string(), std::generic_category().message(errno)));
  }
  const auto deadline = std::chrono::steady_clock::now() + kRequestPatience;
  while (std::filesystem::exists(file)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(
          fmt::format("the agent has not done it yet, and will when it can; to withdraw "
                      "the request, remove {}",
                      file.string()));
    }
    std::this_thread::sleep_for(20ms);
  }
}

}  // namespace

std::filesystem::path requestFile(const std::filesystem::path& data_dir, const Request& request) {
  const Selection& selection = request.selection;
  return data_dir / fmt::format("request.{}.{}.{}.{}.{}.open",
                                kActionNames.at(static_cast<std::size_t>(request.action)),
                                selection.first_id, selection.last_id, selection.uplink,
                                selection.name);
}

std::vector<Request> findRequests(const std::filesystem::path& data_dir) {
  std::vector<Request> requests;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(data_dir, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (auto request = requestNamed(entry->path())) requests.push_back(std::move(*request));
  }
  std::ranges::sort(requests, {}, [](const Request& found) { return found.selection.first_id; });
  return requests;
}

void haveCarriedOut(const Request& request, const Store::Options& options) {
  try {
    Counters unused;
    Store(options, unused).commit({.requests = {request}}, currentUtc());
  } catch (const FolderTaken&) {
    askRunningAgent(requestFile(options.address.data_dir, request));
  }
}

}  // namespace edge::store
