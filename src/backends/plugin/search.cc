#include "backends/plugin/search.h"

#include "backends/plugin/library_file.h"
#include "base/folder.h"
#include "runtime/node_view.h"

namespace thimble::plugin {
namespace {

constexpr Version kHostVersion = {THIMBLE_BACKEND_MAJOR, THIMBLE_BACKEND_MINOR};
constexpr const char* kForArmNn =
    "it was built for Arm NN, whose plug-ins Thimble cannot run. Port it to thimble/backend.h";
#ifdef _WIN32
constexpr const char* kSuffix = "backend.dll";
#else
constexpr const char* kSuffix = "backend.so";
#endif

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_alphanumeric(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
bool contains(std::string_view text, std::string_view piece) { return text.find(piece) != std::string_view::npos; }

// These two take something off the front of the text, and tell whether it was there.
bool take(std::string_view& text, std::string_view piece) {
  // starts_with would need the C++ runtime library.
  const bool is_there = std::string_view(text.data(), std::min(text.size(), piece.size())) == piece;
  if (is_there) text.remove_prefix(piece.size());
  return is_there;
}

bool take_some(std::string_view& text, bool (*fits)(char)) {
  const auto count = static_cast<size_t>(std::find_if_not(text.begin(), text.end(), fits) - text.begin());
  text.remove_prefix(count);
  return count != 0;
}

Status check_table(const thimble_backend* table) {
  THIMBLE_REQUIRE(table != nullptr, "its thimble_backend_entry returns NULL");
  THIMBLE_REQUIRE(kHostVersion.takes({table->major, table->minor}),
                  "it was built for version {}.{} of thimble/backend.h, and this Thimble has {}.{}", table->major,
                  table->minor, kHostVersion.major_number, kHostVersion.minor_number);
  const std::string_view name = table->name != nullptr ? table->name : "";
  // "Unknown" is what Arm NN calls a backend with no id.
  THIMBLE_REQUIRE(!name.empty() && name != "Unknown", "its backend has no name");
  THIMBLE_REQUIRE(!contains(name, ","), "its backend's name, \"{}\", has a comma", table->name);
  THIMBLE_REQUIRE(table->refusal != nullptr && table->run != nullptr, "its table lacks `refusal` or `run`");
  return {};
}

Status find_table(os::Library* library, const thimble_backend*& table) {
  void* entry = os::find_symbol(library, "thimble_backend_entry");
  THIMBLE_REQUIRE(entry != nullptr, os::find_symbol(library, "BackendFactory") != nullptr
                                        ? kForArmNn
                                        : "it does not export thimble_backend_entry");
  table = reinterpret_cast<decltype(&thimble_backend_entry)>(entry)();
  return check_table(table);
}

class Search {
 public:
  Search(SkipReport report, Pool& memory, std::span<const Backend* const>& backends)
      : report_(report), memory_(memory), backends_(backends) {}

  Status look_in(const char* folder) {
    Entry* entries = nullptr;
    Status status = os::is_absolute_path(folder) ? list(folder, entries) : invalid_argument("the path is not absolute");
    if (!status.ok()) return skip(folder, std::move(status));
    for (Entry* entry = entries; entry != nullptr; entry = entry->next) {
      if (is_plugin_name(entry->name)) {
        THIMBLE_TRY(skip(entry->path, add(*entry)));
      } else {
        Text reason;
        reason.format("its name is not of the form VENDOR_NAME_{}", {kSuffix});
        report_(entry->path, reason.c_str(), false);
      }
    }
    return {};
  }

 private:
  struct Entry {
    const char* path;
    std::string_view name;
    Entry* next;
  };

  // A file that has been tried.
  struct Tried {
    const char* canonical;
    const char* path;
    Tried* next;
  };

  Status skip(const char* path, Status status) const {
    if (status.ok() || status.code() == THIMBLE_OUT_OF_MEMORY) return status;
    report_(path, status.message(), true);
    return {};
  }

  // Those that look anything like a plug-in, by name.
  Status list(const char* folder, Entry*& entries) {
    Status status;
    THIMBLE_TRY(os::list_folder(folder, [&](const char* name) {
      if (status.ok() && contains(name, "backend")) status = insert(folder, name, entries);
    }));
    return status;
  }

  Status insert(const char* folder, std::string_view name, Entry*& entries) {
    Text path;
    path.format(std::string_view(folder).ends_with('/') ? "{}" : "{}/", {folder});
    const size_t start = path.size();
    path.append(name);
    if (path.size() != start + name.size()) return Status::out_of_memory();
    Entry* entry = nullptr;
    THIMBLE_TRY(memory_.make(entry));
    THIMBLE_TRY(copy_text(path.c_str(), memory_, entry->path));
    entry->name = entry->path + start;
    Entry** link = &entries;
    while (*link != nullptr && (*link)->name < name) link = &(*link)->next;
    entry->next = std::exchange(*link, entry);
    return {};
  }

  Status add(const Entry& entry) {
    Text canonical;
    THIMBLE_TRY(os::canonical_path(entry.path, canonical).within("it is a link that leads nowhere"));
    for (const Tried* tried = tried_; tried != nullptr; tried = tried->next) {
      if (std::string_view(tried->canonical) != canonical.c_str()) continue;
      Text reason;
      reason.format("it is the same file as {}", {tried->path});
      report_(entry.path, reason.c_str(), false);
      return {};
    }
    Tried* tried = nullptr;
    THIMBLE_TRY(memory_.make(tried));
    THIMBLE_TRY(copy_text(canonical.c_str(), memory_, tried->canonical));
    tried->path = entry.path;
    tried->next = std::exchange(tried_, tried);
    return load(tried->canonical, entry.path);
  }

  Status load(const char* canonical, const char* path) {
    os::Library* library = nullptr;
    Status status = open_library_file(canonical, library);
    // Such a plug-in needs Arm NN's library, or its C++ symbols.
    if (contains(status.message(), "libarmnn.") || contains(status.message(), "5armnn"))
      return invalid_argument(kForArmNn);
    const thimble_backend* table = nullptr;
    if (status.ok()) status = find_table(library, table);
    if (status.ok()) status = require_new(table->name);
    if (status.ok()) status = append(adapt(*table, library, path));
    if (!status.ok()) os::close_library(library);
    return status;
  }

  Status require_new(const char* name) const {
    const std::string_view wanted = name;
    for (const Backend* backend : builtin_backends()) {
      THIMBLE_REQUIRE(wanted != backend->name && wanted != backend->alias, "\"{}\" is the name of a built-in backend",
                      name);
    }
    for (const Backend* backend : backends_) {
      THIMBLE_REQUIRE(wanted != backend->name, "backend \"{}\" has been loaded already, from {}", name,
                      static_cast<const Plugin*>(backend)->path);
    }
    return {};
  }

  Status append(const Plugin& plugin) {
    Plugin* kept = nullptr;
    std::span<const Backend*> longer;
    THIMBLE_TRY(memory_.make(kept));
    THIMBLE_TRY(memory_.make(longer, backends_.size() + 1));
    *kept = plugin;
    *std::copy(backends_.begin(), backends_.end(), longer.begin()) = kept;
    backends_ = longer;
    return {};
  }

  SkipReport report_;
  Pool& memory_;
  std::span<const Backend* const>& backends_;
  Tried* tried_ = nullptr;
};

}  // namespace

bool is_plugin_name(std::string_view name) {
  bool fits = take_some(name, is_alphanumeric) && take(name, "_") && take_some(name, is_alphanumeric) &&
              take(name, "_") && take(name, kSuffix);
  while (fits && !name.empty()) fits = take(name, ".") && take_some(name, is_digit);
  return fits;
}

Status search(const char* folder, SkipReport report, Pool& memory, std::span<const Backend* const>& backends) {
  const std::span<const char* const> folders =
      folder != nullptr ? std::span<const char* const>(&folder, 1) : built_in_folders();
  Search search(report, memory, backends);
  for (const char* const& next : folders) {
    const auto is_same = [&](std::string_view earlier) { return earlier == next; };
    if (std::none_of(folders.data(), &next, is_same)) THIMBLE_TRY(search.look_in(next));
  }
  return {};
}

}  // namespace thimble::plugin
