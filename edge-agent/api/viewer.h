#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/calendar.h"
#include "core/epc/epc.h"
#include "core/event.h"
#include "core/schema.h"

namespace edge::api {

/// What waits for one client of the live streams. The pipeline's thread only copies into it, and
/// not even that once it is full; the client's thread makes the text.
class Viewer {
 public:
  static constexpr std::size_t kMostWaitingBytes = std::size_t{4} << 20;

  struct Wish {
    /// Names of streams, in which `*` is any text.
    std::vector<std::string> patterns;
    /// Only what holds this tag.
    std::optional<Epc> tag;
  };

  struct Lines {
    /// Of a recording.
    std::vector<std::string> lines;
    /// How many came after those, and found no room.
    std::uint64_t dropped = 0;
  };

  explicit Viewer(Wish wish) : wish_(std::move(wish)) {}

  bool wants(std::string_view stream) const;

  void offer(const Event& event, const std::shared_ptr<const Schema>& schema,
             const Calendar& calendar);
  void offer(std::string line);

  Lines take();

 private:
  struct Row {
    OwnedEvent event;
    std::shared_ptr<const Schema> schema;
    Calendar calendar;
  };
  using Item = std::variant<Row, std::string>;

  /// Counts the drop if there is none.
  bool findRoom(std::size_t bytes);

  Wish wish_;
  std::mutex mutex_;
  std::vector<Item> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace edge::api
