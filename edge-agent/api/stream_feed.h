#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "edge-agent/api/viewer.h"
#include "edge-agent/live/control.h"

namespace edge::api {

/// What leaves the agent, under the names that `replay` gives it.
inline constexpr std::array<std::string_view, 3> kPublishedStreams{"epcis", "alert", "output"};

/// Hands the events of every stream to the viewers that want them, through reloads. Use it only on
/// the pipeline's thread, as in Control::inspect().
class StreamFeed final : public Observer, private EventSink {
 public:
  /// It is fed for as long as its owner holds it.
  void add(const std::shared_ptr<Viewer>& viewer);
  std::size_t countViewers();

  void onSetUp(const Site& site, Pipeline& pipeline) override;
  void onReads(std::span<const Read> reads) override;
  void onMessage(Time time, const Message& message) override;
  void onOutput(Time time, const OutputChange& change) override;

 private:
  using Audience = std::vector<std::weak_ptr<Viewer>>;
  struct Channel {
    std::shared_ptr<const Schema> schema;
    Audience audience;
  };

  void onEvent(const Event& event) override;
  void tuneIn(const std::shared_ptr<Viewer>& viewer);
  /// Forgets the viewers that have left.
  static void forEachIn(Audience& audience, const auto& visit);

  const Pipeline* pipeline_ = nullptr;
  Audience viewers_;
  /// By StreamId.
  std::vector<Channel> channels_;
  Audience of_epcis_;
  Audience of_alerts_;
  Audience of_outputs_;
};

}  // namespace edge::api
