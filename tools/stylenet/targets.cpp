#include "tools/stylenet/targets.h"

#include <set>
#include <stdexcept>

#include "midi/folder.h"
#include "tools/stylenet/paths.h"

namespace stylenet::tools {
namespace {

namespace fs = std::filesystem;

Targets file_target(const fs::path& input, fs::path output) {
  if (!output.has_filename()) create_folder(output);
  std::error_code ignored;  // writing the file will report it
  if (fs::is_directory(output, ignored)) output /= input.filename();
  const bool same = is_same_file(output, input);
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

Targets find_targets(const fs::path& input, const fs::path& output) {
  if (input.empty() || output.empty()) throw std::runtime_error("IN and OUT must not be empty");
  std::error_code error;
  const fs::file_status status = fs::status(input, error);
  if (error) throw std::runtime_error(input.string() + ": " + error.message());
  return fs::is_directory(status) ? folder_targets(input, output) : file_target(input, output);
}

}  // namespace stylenet::tools
