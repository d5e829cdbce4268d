#include "edge-agent/journal/decoder.h"

#include "core/archive.h"
#include "core/convert.h"
#include "core/error.h"
#include "edge-agent/journal/format.h"

namespace edge::journal {
namespace {

class Decoder {
 public:
  Decoder(std::string_view chunk, const Catalog& catalog, Journal& reader)
      : in_(chunk), catalog_(catalog), reader_(reader) {}

  bool run(Time until) {
    while (!in_.atEnd()) {
      const auto tag = in_.next<Tag>();
      if (tag == Tag::kBegin) {
        in_(now_);
        declared_.clear();
      } else if (tag == Tag::kDeclare) {
        in_(declared_.emplace_back());
      } else {
        now_ += in_.next<Duration>();
        if (now_ > until) return false;
        takeEntry(tag);
      }
    }
    return true;
  }

 private:
  /// A name, and those of the fields.
  using Declared = std::pair<std::string, std::vector<std::string>>;

  void takeEntry(Tag tag) {
    switch (tag) {
      case Tag::kBuiltInEvent:
      case Tag::kDeclaredEvent:
        return takeEvent(tag == Tag::kBuiltInEvent);
      case Tag::kTableChange: {
        TableChange change{now_};
        in_(change.table, change.op, change.where, change.rows, change.id);
        return reader_.onTableChange(change);
      }
      case Tag::kImpaired:
        return reader_.onImpaired(now_, in_.next<Impaired>());
      case Tag::kStart:
        return reader_.onStart(now_);
      case Tag::kCalendar:
        return reader_.onCalendar(now_, in_.next<Calendar>());
      case Tag::kAlert: {
        const auto subject = in_.next<std::string>();
        return reader_.onAlert(subject, in_.next<std::optional<std::string>>());
      }
      case Tag::kForwarded: {
        const auto seq = in_.next<std::uint64_t>();
        return reader_.onForwarded(now_, seq, in_.next<std::string_view>());
      }
      case Tag::kBookmark: {
        const auto name = in_.next<std::string>();
        return reader_.onBookmark(name, in_.next<std::string>());
      }
      case Tag::kReached:
        return reader_.onReached(now_);
      case Tag::kCheckpoint:
        return reader_.onCheckpoint(now_, in_.next<std::string_view>());
      default:
        ArchiveReader::failAsDamaged();
    }
  }

  void takeEvent(bool built_in) {
    const auto number = in_.next<std::size_t>();
    Event event{.uncertain = in_.next<bool>(), .time = now_};
    event.start = now_ - in_.next<Duration>();
    event.end = now_ - in_.next<Duration>();
    in_(fields_);
    const std::optional<StreamId> stream = built_in ? fitBuiltIn(number) : fitDeclared(number);
    if (!stream) return reader_.onReached(now_);
    event.stream = *stream;
    event.fields = fields_;
    reader_.onEvent(event, catalog_);
  }

  StreamId fitBuiltIn(std::size_t number) {
    const auto stream = static_cast<StreamId>(number);
    if (!catalog_.isBuiltIn(stream)) ArchiveReader::failAsDamaged();
    // A later version may have added fields at the end.
    fields_.resize(catalog_[stream].fields.size());
    return stream;
  }

  std::optional<StreamId> fitDeclared(std::size_t number) {
    if (number >= declared_.size() || declared_[number].second.size() != fields_.size()) {
      ArchiveReader::failAsDamaged();
    }
    const auto& [name, field_names] = declared_[number];
    const auto stream = findInput(catalog_, name);
    if (!stream || catalog_.isBuiltIn(*stream)) return std::nullopt;
    std::vector<Member> members;
    members.reserve(fields_.size());
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      members.push_back({field_names[field], std::move(fields_[field])});
    }
    try {
      fields_ = convertFields(members, catalog_[*stream]);
    } catch (const Error&) {
      return std::nullopt;
    }
    return stream;
  }

  ArchiveReader in_;
  const Catalog& catalog_;
  Journal& reader_;
  Time now_;
  std::vector<Declared> declared_;
  /// Kept between events for its capacity.
  std::vector<Value> fields_;
};

}  // namespace

bool decode(std::string_view chunk, const Catalog& catalog, Journal& reader, Time until) {
  return Decoder(chunk, catalog, reader).run(until);
}

std::int64_t decode(store::HistoryReader::Chunks chunks, const Catalog& catalog, Journal& reader,
                    Time until, const std::stop_token& stop) {
  std::int64_t damaged = 0;
  while (const auto chunk = chunks.next()) {
    try {
      if (stop.stop_requested() || !decode(chunk->bytes, catalog, reader, until)) break;
    } catch (const Error&) {
      ++damaged;
    }
  }
  return damaged + chunks.missed();
}

}  // namespace edge::journal
