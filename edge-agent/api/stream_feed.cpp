#include "edge-agent/api/stream_feed.h"

#include "core/raw_events.h"
#include "edge-agent/line_printer.h"
#include "transport/message_line.h"

namespace edge::api {

void StreamFeed::forEachIn(Audience& audience, const auto& visit) {
  std::erase_if(audience, [&](const std::weak_ptr<Viewer>& held) {
    const auto viewer = held.lock();
    if (viewer) visit(viewer);
    return !viewer;
  });
}

void StreamFeed::add(const std::shared_ptr<Viewer>& viewer) {
  viewers_.push_back(viewer);
  tuneIn(viewer);
}

std::size_t StreamFeed::countViewers() {
  forEachIn(viewers_, [](const auto&) {});
  return viewers_.size();
}

void StreamFeed::tuneIn(const std::shared_ptr<Viewer>& viewer) {
  const auto join = [&](std::string_view name, Audience& audience) {
    forEachIn(audience, [](const auto&) {});
    if (viewer->wants(name)) audience.push_back(viewer);
  };
  const Catalog& catalog = pipeline_->catalog();
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    Channel& channel = channels_[index];
    const bool is_hidden = catalog.find(channel.schema->name) != static_cast<StreamId>(index);
    if (!is_hidden) join(channel.schema->name, channel.audience);
  }
  if (!catalog.find("epcis")) join("epcis", of_epcis_);
  if (!catalog.find("alert")) join("alert", of_alerts_);
  if (!catalog.find("output")) join("output", of_outputs_);
}

void StreamFeed::onSetUp(const Site& /*site*/, Pipeline& pipeline) {
  pipeline_ = &pipeline;
  channels_.clear();
  for (Audience* audience : {&of_epcis_, &of_alerts_, &of_outputs_}) audience->clear();
  for (std::size_t index = 0; index < pipeline.catalog().size(); ++index) {
    const auto stream = static_cast<StreamId>(index);
    channels_.push_back({std::make_shared<const Schema>(pipeline.catalog()[stream])});
    // A listener of `read` would have the pipeline take reads one by one.
    if (stream != stream::kRead) pipeline.listen(stream, *this);
  }
  forEachIn(viewers_, [this](const auto& viewer) { tuneIn(viewer); });
}

void StreamFeed::onEvent(const Event& event) {
  Channel& channel = channels_[indexOf(event.stream)];
  forEachIn(channel.audience, [&](const auto& viewer) {
    viewer->offer(event, channel.schema, pipeline_->calendar());
  });
}

void StreamFeed::onReads(std::span<const Read> reads) {
  Channel& channel = channels_[indexOf(stream::kRead)];
  forEachIn(channel.audience, [&](const auto& viewer) {
    for (const Read& read : reads) {
      const auto fields = fieldsOf(read, Value::ofText(pipeline_->readers()[read.reader]));
      viewer->offer(rawEvent(stream::kRead, read.time, fields), channel.schema,
                    pipeline_->calendar());
    }
  });
}

void StreamFeed::onMessage(Time time, const Message& message) {
  const bool is_epcis = message.type == Message::Type::kEpcis;
  if (!message.fault.empty() || (!is_epcis && message.type != Message::Type::kAlert)) return;
  forEachIn(is_epcis ? of_epcis_ : of_alerts_,
            [&](const auto& viewer) { viewer->offer(transport::lineOf(message, time)); });
}

void StreamFeed::onOutput(Time time, const OutputChange& change) {
  forEachIn(of_outputs_, [&](const auto& viewer) { viewer->offer(lineOf(change, time)); });
}

}  // namespace edge::api
