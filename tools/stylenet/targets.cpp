#include "tools/stylenet/targets.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "midi/folder.h"
#include "train/text_file.h"

namespace stylenet::tools {
namespace {

namespace fs = std::filesystem;

Targets file_target(const fs::path& input, fs::path output) {
  if (!output.has_filename()) create_folder(output);
  std::error_code ignored;  // writing the file will report it
  if (fs::is_directory(output, ignored)) output /= input.filename();
  const bool same = identity(output) && identity(output) == identity(input);
  return {
      .files = {{input, output, same ? Target::Replaces::kItsInput : Target::Replaces::kNoInput}}};
}

Targets folder_targets(const fs::path& input, const fs::path& output) {
  midi::FolderListing listing = midi::find_files(input);
  if (listing.files.empty() && listing.errors.empty()) {
    throw std::runtime_error(input.string() + ": the folder holds no MIDI files");
  }
  // Before any path is compared: one such as new/../in leads nowhere until its folders exist.
  create_folder(output);

  Targets targets{.from_folder = true, .errors = std::move(listing.errors)};
  const bool output_holds_input = is_within(input, output);
  std::set<std::optional<FileIdentity>> inputs;
  for (const fs::path& file : listing.files) {
    if (!output_holds_input && is_within(file.parent_path(), output)) {
      ++targets.skipped;
    } else {
      inputs.insert(identity(file));
      targets.files.push_back({file, output / file.lexically_relative(input)});
    }
  }
  if (targets.files.empty() && targets.errors.empty()) {
    throw std::runtime_error(input.string() + ": all its MIDI files are in the output folder");
  }
  for (Target& target : targets.files) {
    const std::optional<FileIdentity> existing = identity(target.output);
    if (!existing) continue;
    if (existing == identity(target.input)) {
      target.replaces = Target::Replaces::kItsInput;
    } else if (inputs.contains(existing)) {
      target.replaces = Target::Replaces::kAnotherInput;
    }
  }
  return targets;
}

}  // namespace

std::optional<FileIdentity> identity(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

bool is_standard_output(const fs::path& path) { return identity(path) == identity("/dev/stdout"); }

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

Targets find_targets(const fs::path& input, const fs::path& output) {
  if (input.empty() || output.empty()) throw std::runtime_error("IN and OUT must not be empty");
  std::error_code error;
  const fs::file_status status = fs::status(input, error);
  if (error) throw std::runtime_error(input.string() + ": " + error.message());
  return fs::is_directory(status) ? folder_targets(input, output) : file_target(input, output);
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw std::runtime_error(folder.string() + ": cannot create this folder: " + error.message());
  }
}

}  // namespace stylenet::tools
