#include "tools/stylenet/paths.h"

#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>

#include "train/text_file.h"

namespace stylenet::tools {

namespace fs = std::filesystem;

std::optional<FileIdentity> identity(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

// Not fs::equivalent, which refuses to compare two pipes or terminals.
bool is_same_file(const fs::path& a, const fs::path& b) {
  const std::optional<FileIdentity> first = identity(a);
  return first && first == identity(b);
}

bool is_standard_output(const fs::path& path) { return is_same_file(path, "/dev/stdout"); }

bool is_within(const fs::path& inner, const fs::path& outer) {
  const auto resolved = [](const fs::path& path) {
    return train::tidied(fs::weakly_canonical(fs::absolute(path)));
  };
  const fs::path folder = resolved(outer);
  return std::ranges::mismatch(folder, resolved(inner)).in1 == folder.end();
}

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, train::lower_case(path.extension().string())) > 0;
}

void require_empty(const fs::path& folder) {
  if (folder.empty()) throw std::runtime_error("the output folder needs a name");
  // A path such as new/../old leads to a folder only once `new` has been created.
  const fs::path resolved = fs::weakly_canonical(fs::absolute(folder));
  if (fs::exists(resolved) && !(fs::is_directory(resolved) && fs::is_empty(resolved))) {
    throw std::runtime_error(folder.string() + ": this exists; choose a new or empty folder");
  }
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw std::runtime_error(folder.string() + ": cannot create this folder: " + error.message());
  }
}

}  // namespace stylenet::tools
