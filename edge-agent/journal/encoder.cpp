#include "edge-agent/journal/encoder.h"

#include <algorithm>

namespace edge::journal {

void Encoder::open(Time time) {
  if (chunk_) return;
  latest_ = std::max(latest_, time);
  chunk_ = store::JournalChunk{.first = latest_};
  out_(Tag::kBegin, latest_);
}

void Encoder::stamp(Tag tag, Time time) {
  open(time);
  time = std::max(time, latest_);
  out_(tag, time - std::exchange(latest_, time));
}

std::size_t Encoder::declare(StreamId stream, const Schema& schema) {
  const auto known = std::ranges::find(declared_, stream);
  if (known != declared_.end()) return static_cast<std::size_t>(known - declared_.begin());
  out_(Tag::kDeclare, schema.name, schema.fields.size());
  for (const Field& field : schema.fields) out_(field.name);
  declared_.push_back(stream);
  return declared_.size() - 1;
}

void Encoder::onEvent(const Event& event, const Catalog& catalog) {
  open(event.time);
  const bool built_in = catalog.isBuiltIn(event.stream);
  const std::size_t number =
      built_in ? indexOf(event.stream) : declare(event.stream, catalog[event.stream]);
  stamp(built_in ? Tag::kBuiltInEvent : Tag::kDeclaredEvent, event.time);
  out_(number, event.uncertain, latest_ - event.start, latest_ - event.end, event.fields);
}

void Encoder::onTableChange(const TableChange& change) {
  stamp(Tag::kTableChange, change.time);
  out_(change.table, change.op, change.where, change.rows, change.id);
}

void Encoder::onImpaired(Time time, const Impaired& impaired) {
  stamp(Tag::kImpaired, time);
  out_(impaired);
}

void Encoder::onStart(Time time) { stamp(Tag::kStart, time); }

void Encoder::onCalendar(Time time, const Calendar& calendar) {
  stamp(Tag::kCalendar, time);
  out_(calendar);
}

void Encoder::onAlert(const std::string& subject, const std::optional<std::string>& raise) {
  stamp(Tag::kAlert, latest_);
  out_(subject, raise);
}

void Encoder::onForwarded(Time time, std::uint64_t seq, std::string_view line) {
  stamp(Tag::kForwarded, time);
  out_(seq, line);
}

void Encoder::onBookmark(const std::string& name, const std::string& bytes) {
  stamp(Tag::kBookmark, latest_);
  out_(name, bytes);
}

void Encoder::onReached(Time time) {
  if (!chunk_ || time > latest_) stamp(Tag::kReached, time);
}

void Encoder::onCheckpoint(Time time, std::string_view tables) {
  stamp(Tag::kCheckpoint, time);
  out_(tables);
  if (chunk_) chunk_->has_checkpoint = true;
}

std::optional<store::JournalChunk> Encoder::take() {
  if (chunk_) {
    chunk_->last = latest_;
    chunk_->bytes = out_.take();
  }
  declared_.clear();
  return std::exchange(chunk_, std::nullopt);
}

}  // namespace edge::journal
