// What `stylenet perform` will not replace. A file that the command names is the user's to replace,
// unless the command reads it. One whose name we derive, in a folder or beside an output, may be
// someone's only recording, so it must show itself to be an earlier output.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "midi/file.h"
#include "tools/stylenet/perform.h"
#include "tools/stylenet/targets.h"

namespace stylenet::tools {

bool is_wav(const std::filesystem::path& path);
// Where the sound of an output goes.
std::filesystem::path wav_path(std::filesystem::path output);

// For before anything is written, so that a mistaken command leaves no half-done job. Throws if an
// output is an input or the model, or cannot be written as it was asked for.
void refuse_overwriting(const Targets& targets, const PerformOptions& options);

// For just before a target is written. Throws if a file of the user's own is in the way.
void refuse_replacing_users_files(const Target& target, const midi::File& input,
                                  const std::vector<uint8_t>& output,
                                  const PerformOptions& options);

// For just after its MIDI file is written, so that a later command may replace it.
void mark_as_performance(const Target& target, const midi::File& input,
                         const std::vector<uint8_t>& output);

}  // namespace stylenet::tools
