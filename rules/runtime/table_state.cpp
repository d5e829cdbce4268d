// How a Table is saved and restored. Its rows cannot be made again, so this format must stay
// readable.

#include <fmt/core.h>

#include "core/convert.h"
#include "rules/runtime/table.h"

namespace edge::rules {
namespace {

struct SavedColumn {
  std::string name;
  Type type;

  static void archive(auto& self, auto& archive) {
    archive(self.name, self.type.kind, self.type.item);
  }
};

/// Reads saved rows, and fits them to the columns that their table has now.
class RowFitter {
 public:
  RowFitter(ArchiveReader& in, const Schema& schema)
      : in_(in), schema_(schema), fields_(schema.fields.size()) {
    in(columns_);
    same_ = columns_.size() == fields_.size();
    for (const SavedColumn& column : columns_) {
      const std::optional<std::size_t> position = schema.find(column.name);
      same_ =
          same_ && position == positions_.size() && schema.fields[*position].type == column.type;
      positions_.push_back(position);
    }
  }

  bool columnsAreTheSame() const { return same_; }
  std::size_t valuesLost() const { return values_lost_; }

  /// None when it lacks a value that is now required. It lasts until the next call.
  std::optional<std::span<const Value>> nextRow() {
    bool has_any = false;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      auto value = in_.next<Value>();
      const std::optional<std::size_t> position = positions_[column];
      if (!position) continue;
      const Type type = schema_.fields[*position].type;
      fields_[*position] =
          type == columns_[column].type ? std::move(value) : converted(value, type);
      has_any = true;
    }
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      if (schema_.fields[column].required && fields_[column].isNull()) return std::nullopt;
    }
    return has_any ? std::optional<std::span<const Value>>(fields_) : std::nullopt;
  }

 private:
  Value converted(const Value& value, Type type) {
    try {
      return convert(value, type);
    } catch (const Error&) {
      ++values_lost_;
      return {};
    }
  }

  ArchiveReader& in_;
  const Schema& schema_;
  std::vector<SavedColumn> columns_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<Value> fields_;
  bool same_ = false;
  std::size_t values_lost_ = 0;
};

}  // namespace

void Table::save(ArchiveWriter& out) const {
  out(plan_.schema.fields.size());
  for (const Field& field : plan_.schema.fields) out(SavedColumn{field.name, field.type});
  // A rule that looks back only from now on finds no past.
  out(written_, refused_at_, plan_.looked_back ? rememberedFrom() : timers_.now());
  for (const RowStore* store : {&current_, &past_}) {
    out(store == &current_ ? size() : past_.rows().count());
    for (const Row& row : store->rows()) {
      out(row.serial, row.event.uncertain, row.event.time);
      if (store == &past_) out(row.event.end);
      for (const Value& value : row.event.fields) out(value);
    }
  }
}

std::string Table::restore(ArchiveReader& in) {
  RowFitter fitter(in, plan_.schema);
  in(written_, refused_at_, forgotten_until_);
  const auto restore_row = [&](bool is_past) {
    Event event{.end = kNever};
    const auto serial = in.next<std::uint64_t>();
    in(event.uncertain, event.time);
    if (is_past) in(event.end);
    const auto fields = fitter.nextRow();
    if (!fields || (is_past && !plan_.looked_back)) return;
    event.fields = *fields;
    if (Row* same = is_past ? nullptr : findSame(*fields)) {
      weight_ -= weightOfRow(same->event.fields);
      current_.remove(*same);
    }
    (is_past ? past_ : current_).add(event).serial = serial;
    if (!is_past) weight_ += weightOfRow(*fields);
  };
  const std::size_t saved = in.count();
  for (std::size_t left = saved; left > 0; --left) restore_row(false);
  const std::size_t values_lost = fitter.valuesLost();
  for (std::size_t left = in.count(); left > 0; --left) restore_row(true);
  forget();

  if (saved == 0 || (fitter.columnsAreTheSame() && size() == saved)) return "";
  return fmt::format("the columns of table {} have changed; {} of its {} rows still fit{}",
                     plan_.schema.name, size(), saved,
                     values_lost > 0
                         ? fmt::format(", and {} values do not suit their new type", values_lost)
                         : "");
}

}  // namespace edge::rules
