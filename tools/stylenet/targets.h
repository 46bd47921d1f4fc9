// Which file is written for each input of a command that takes a file or a folder, and whether
// writing it would destroy something that the command was given to read.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stylenet::tools {

// The same for every path and link that leads to one file. Nothing, if there is no such file.
using FileIdentity = std::pair<dev_t, ino_t>;
std::optional<FileIdentity> identity(const std::filesystem::path& path);

bool is_standard_output(const std::filesystem::path& path);

// Following links. Neither path need exist.
bool is_within(const std::filesystem::path& inner, const std::filesystem::path& outer);

// In either case. The `extensions` are in lower case, with their dots.
bool has_extension(const std::filesystem::path& path,
                   std::initializer_list<std::string_view> extensions);

// Throws unless the path is free or an empty folder: nothing there can be lost, or be taken for
// part of the output.
void require_empty(const std::filesystem::path& folder);

struct Target {
  enum class Replaces { kNoInput, kItsInput, kAnotherInput };

  std::filesystem::path input;
  std::filesystem::path output;
  Replaces replaces = Replaces::kNoInput;
};

struct Targets {
  bool from_folder = false;
  std::vector<Target> files;
  size_t skipped = 0;               // files that are in the output folder
  std::vector<std::string> errors;  // one for each subfolder that could not be read
};

// A file goes to `output`, or into it if that is a folder or ends in a slash. A folder's MIDI files
// go to the same places under `output`. Creates the output folder, but none inside it.
Targets find_targets(const std::filesystem::path& input, const std::filesystem::path& output);

// With its parents. Throws std::runtime_error, naming the folder and the cause.
void create_folder(const std::filesystem::path& folder);

}  // namespace stylenet::tools
