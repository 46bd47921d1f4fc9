// What the commands ask of the paths that they are given.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

namespace stylenet::tools {

// The same for every path and link that leads to one file. Nothing, if there is no such file.
using FileIdentity = std::pair<dev_t, ino_t>;
std::optional<FileIdentity> identity(const std::filesystem::path& path);

// False if either does not exist.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

bool is_standard_output(const std::filesystem::path& path);

// Following links. Neither path need exist.
bool is_within(const std::filesystem::path& inner, const std::filesystem::path& outer);

// In either case. The `extensions` are in lower case, with their dots.
bool has_extension(const std::filesystem::path& path,
                   std::initializer_list<std::string_view> extensions);

// Throws unless the path is free or an empty folder: nothing there can be lost, or be taken for
// part of the output.
void require_empty(const std::filesystem::path& folder);

// With its parents. Throws std::runtime_error, naming the folder and the cause.
void create_folder(const std::filesystem::path& folder);

}  // namespace stylenet::tools
