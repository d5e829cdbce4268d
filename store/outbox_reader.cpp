#include "store/outbox_reader.h"

#include "store/format.h"

namespace edge::store {

OutboxReader::OutboxReader(const std::filesystem::path& data_dir)
    : database_(storeFile(data_dir), Database::Access::kRead),
      select_(database_,
              "SELECT sequence, type, name, namespaces, body FROM outbox "
              "WHERE sequence > ? ORDER BY sequence") {
  // Each page is read once, so a large cache would hold nothing of use.
  database_.execute("PRAGMA cache_size = 32");
}

std::vector<StoredMessage> OutboxReader::after(Sequence position, std::size_t bytes) {
  std::vector<StoredMessage> found;
  std::size_t taken = 0;
  for (auto rows = select_.query(position); taken < bytes && rows.next();) {
    found.push_back({rows.integer(0),
                     {.type = static_cast<Message::Type>(rows.integer(1)),
                      .name = std::string(rows.text(2)),
                      .body = std::string(rows.text(4)),
                      .namespaces = std::string(rows.text(3))}});
    taken += footprint(found.back().message);
  }
  return found;
}

}  // namespace edge::store
