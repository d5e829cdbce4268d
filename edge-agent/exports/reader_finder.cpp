#include "edge-agent/exports/reader_finder.h"

#include <fmt/core.h>

#include "core/text.h"
#include "core/value_json.h"
#include "edge-agent/csv/ambiguity.h"

namespace edge::exports {
namespace {

/// Without a scheme before it, or a port or path after it.
std::string_view hostIn(std::string_view address) {
  if (const auto scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  if (address.starts_with('[')) return address.substr(1, address.find(']') - 1);
  if (address.find(':') != address.rfind(':')) return address;
  return address.substr(0, address.find_first_of(":/"));
}

}  // namespace

ReaderId ReaderFinder::find(const std::string& given) {
  const std::string& name = context_.options.reader.empty() ? given : context_.options.reader;
  const auto known = found_.find(name);
  return known != found_.end() ? known->second : found_.emplace(name, lookUp(name)).first->second;
}

ReaderId ReaderFinder::lookUp(const std::string& given) const {
  if (given.empty()) {
    if (context_.site_readers == 1) return ReaderId{0};
    if (!found_.empty()) throw Error("reader: it must not be empty");
    throw csv::Ambiguity("the row does not say which reader it is from; give --reader NAME");
  }
  if (const auto reader = byName(given)) return *reader;
  if (const auto reader = byAddress(given)) return *reader;
  if (context_.site_readers > 0 && !context_.options.reader.empty()) {
    throw csv::Ambiguity(fmt::format("--reader: the site has no reader {}; its first is {}",
                                     quote(given), context_.readers[ReaderId{0}]));
  }
  if (!isUtf8(given)) throw Error("reader: this is not UTF-8; save the file as \"CSV UTF-8\"");
  const ReaderId reader = context_.readers.intern(given);
  if (context_.site_readers > 0) {
    context_.on_warning(fmt::format(
        "{}: {} is not the name or address of one of the site's readers, so no zone or portal "
        "sees its reads; give --reader NAME, such as {}",
        path_, quote(given), context_.readers[ReaderId{0}]));
  }
  return reader;
}

std::optional<ReaderId> ReaderFinder::byName(std::string_view name) const {
  const auto exact = context_.readers.find(name);
  if (exact && indexOf(*exact) < context_.site_readers) return exact;
  for (std::size_t index = 0; index < context_.site_readers; ++index) {
    const auto reader = static_cast<ReaderId>(index);
    if (equalsIgnoringCase(context_.readers[reader], name)) return reader;
  }
  return std::nullopt;
}

std::optional<ReaderId> ReaderFinder::byAddress(std::string_view address) const {
  std::vector<std::string> on_host;
  for (const Setting& reader : context_.site.settings["readers"].entries()) {
    if (!reader["address"].isText()) continue;
    const std::string own = reader["address"].text();
    if (own == address) return context_.readers.find(reader.name());
    const std::string_view host = hostIn(own);
    if (!host.empty() && equalsIgnoringCase(host, hostIn(address)))
      on_host.push_back(reader.name());
  }
  return on_host.size() == 1 ? context_.readers.find(on_host.front()) : std::nullopt;
}

}  // namespace edge::exports
