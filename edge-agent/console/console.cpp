#include "edge-agent/console/console.h"

#include <nlohmann/json.hpp>

#include <mutex>

#include "core/log.h"
#include "edge-agent/console/past.h"
#include "edge-agent/console/views.h"
#include "edge-agent/embedded_files.h"

namespace edge {

/// Made by the build, from pages/ and openapi.json.
EmbeddedFiles consoleFiles();

namespace console {
namespace {

constexpr std::pair<std::string_view, View> kViews[] = {
    {"overview", overviewView}, {"sensors", sensorsView}, {"portals", portalsView},
    {"loads", loadsView},       {"loads/{id}", loadView}, {"left-out", leftOutView},
    {"verdict", verdictView},   {"zones", zonesView},     {"zones/{name}", zoneView},
    {"search", searchView},     {"tag", tagView},         {"history", historyView},
};

constexpr std::pair<std::string_view, std::string_view> kMediaTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

/// The pipeline takes events from the journal in lots of this many.
constexpr std::size_t kRecalledAtOnce = 1000;

std::optional<std::string_view> consoleFile(std::string_view name) {
  const EmbeddedFiles files = consoleFiles();
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  return file == files.end() ? std::nullopt : std::optional(file->bytes);
}

net::HttpResponse pageNamed(const std::string& name) {
  if (const auto bytes = consoleFile("pages/" + name)) {
    for (const auto& [ending, type] : kMediaTypes) {
      if (!name.ends_with(ending)) continue;
      return {.headers = {{"Content-Type", std::string(type)}}, .body = std::string(*bytes)};
    }
  }
  throw api::Refusal(404, "the console has no file " + quote(name));
}

class Console final : public api::Extension {
 public:
  explicit Console(Control& control) : sources_{control, watcher_} {}

  std::vector<api::Route> routes() override {
    std::vector<api::Route> routes{
        {"GET", "/", api::Access::kPublic, [](const auto&) { return pageNamed("index.html"); }},
        {"GET", "/console/{file...}", api::Access::kPublic,
         [](const api::Request& request) { return pageNamed(request.part("file")); }}};
    for (const auto& entry : kViews) {
      const auto answer = [this, view = entry.second](const api::Request& request) {
        recallOnce(request.http().stop);
        return api::jsonResponse(view(sources_, request));
      };
      routes.push_back(
          {"GET", "/api/v1/console/" + std::string(entry.first), api::Access::kRead, answer});
    }
    return routes;
  }

  Observer* observer() override { return &watcher_; }
  std::string_view openApi() const override { return consoleFile("openapi.json").value_or("{}"); }

 private:
  /// Fetches the loads and samples from before this run. It waits for the first request, so that
  /// an agent which nobody looks at starts no slower.
  void recallOnce(const std::stop_token& stop) {
    const std::scoped_lock lock(recalling_);
    if (std::exchange(recalled_, true)) return;
    const auto is_shown = [](const Event& event) {
      return event.stream == stream::kLoad || event.stream == stream::kSample;
    };
    Walk walk{.wants = is_shown, .stop = stop};
    std::vector<OwnedEvent> lot;
    const auto hand_over = [&] {
      sources_.control.inspect([&](const Pipeline&) {
        for (const OwnedEvent& event : lot) watcher_.recall(event.view());
      });
      lot.clear();
    };
    try {
      sources_.control.inspect([&](const Pipeline&) { walk.before = watcher_.began(); });
      walkBack(*sources_.control.site(), walk, [&](const Event& event) {
        lot.push_back(OwnedEvent::copyOf(event));
        if (lot.size() == kRecalledAtOnce) hand_over();
        return true;
      });
      hand_over();
    } catch (const Error& error) {
      log::warning("the console cannot show what came before this start: {}", error.what());
    }
  }

  Watcher watcher_;
  Sources sources_;
  std::mutex recalling_;
  bool recalled_ = false;
};

}  // namespace

std::unique_ptr<api::Extension> make(Control& control) {
  return std::make_unique<Console>(control);
}

}  // namespace console
}  // namespace edge
