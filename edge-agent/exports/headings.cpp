#include "edge-agent/exports/headings.h"

#include <map>
#include <vector>

#include "core/text.h"

namespace edge::exports {

std::string bareHeading(std::string_view heading) {
  std::string bare = lowerCase(heading.substr(0, heading.find_first_of("([", 1)));
  std::erase_if(bare, [](char letter) {
    return std::string_view(" _-.:#").find(letter) != std::string_view::npos;
  });
  return bare;
}

std::span<const std::string_view> usualHeadings(std::string_view field) {
  static const std::map<std::string_view, std::vector<std::string_view>> usual{
      {"time",
       {"timestamp",
        "datetime",
        "date/time",
        "timeutc",
        "timestamputc",
        "utc",
        "timestampms",
        "timems",
        "timestampus",
        "readtime",
        "eventtime",
        "firstseen",
        "firstseentime",
        "firstseentimestamp",
        "firstseentimestamputc",
        "lastseen",
        "lastseentime",
        "lastseentimestamp",
        "lastseentimestamputc",
        "epoch",
        "unixtime",
        "ts",
        "date"}},
      {"epc", {"epchex", "epc96", "epcid", "tagepc", "idhex", "tagid", "tag"}},
      {"reader", {"readername", "readerid", "hostname", "host", "readerip"}},
      {"antenna",
       {"antennaid", "antennaport", "antennaportnumber", "antennanumber", "antennano", "ant",
        "antid"}},
      {"rssi", {"peakrssi", "rssidbm", "peakrssidbm", "rss"}},
      {"phase", {"phasedeg", "phasedegrees"}},
      {"frequency", {"freq", "frequencymhz", "frequencykhz", "channelmhz"}},
      {"count", {"readcount", "tagseencount", "seencount", "reads"}},
      {"tid", {"tidhex"}},
      {"sensor", {"sensorid", "sensorname"}},
      {"port", {"gpi", "gpiport"}},
  };
  const auto found = usual.find(field);
  if (found == usual.end()) return {};
  return found->second;
}

}  // namespace edge::exports
