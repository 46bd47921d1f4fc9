#include "tools/stylenet/overwriting.h"

#include <fmt/core.h>
#include <sys/xattr.h>

#include <numeric>
#include <set>
#include <span>
#include <stdexcept>

#include "tools/stylenet/paths.h"
#include "train/random.h"

namespace stylenet::tools {
namespace {

namespace fs = std::filesystem;

// Only velocities may change, so nothing inside a MIDI file can say that we wrote it: a pianist's
// own recording differs from its flattened copy just as our performance of that copy does. So an
// output carries an extended attribute, which no longer fits once it or its input is another file.
constexpr const char* kMarkName = "user.stylenet.performed";

std::string mark_of(std::span<const uint8_t> input, std::span<const uint8_t> output) {
  const auto hash = [](std::span<const uint8_t> bytes) {
    return std::accumulate(bytes.begin(), bytes.end(), uint64_t{0}, train::mix);
  };
  return fmt::format("{:016x}{:016x}", hash(input), hash(output));
}

bool is_earlier_performance(const fs::path& path, const midi::File& input,
                            const std::vector<uint8_t>& output) {
  std::vector<uint8_t> existing;
  try {
    existing = midi::read_file(path).bytes;
  } catch (const midi::Error&) {
    return false;
  }
  const std::string expected = mark_of(input.bytes, existing);
  std::string found(expected.size(), '\0');
  getxattr(path.c_str(), kMarkName, found.data(), found.size());
  return found == expected || existing == output;
}

}  // namespace

bool is_wav(const fs::path& path) { return has_extension(path, {".wav"}); }

fs::path wav_path(fs::path output) {
  return is_wav(output) ? output : output.replace_extension(".wav");
}

void refuse_overwriting(const Targets& targets, const PerformOptions& options) {
  const fs::path model = model_path(options);
  std::set<fs::path> sounds;
  for (const Target& target : targets.files) {
    const auto refuse = [&](std::string_view cause) {
      throw std::runtime_error(fmt::format("{}: {}", target.output.string(), cause));
    };
    if (is_same_file(target.output, model)) refuse("this is the model; choose another output");
    if (is_same_file(target.output, options.soundfont)) {
      refuse("this is the SoundFont; choose another output");
    }
    if (target.replaces == Target::Replaces::kAnotherInput) {
      refuse("this output would replace another input; choose another output folder");
    }
    if (target.replaces == Target::Replaces::kItsInput && !options.overwrite_input) {
      refuse("this is the input itself; choose another output, or pass --overwrite-input");
    }
    if (has_extension(target.output, {".mp3", ".flac", ".ogg", ".m4a", ".aif", ".aiff"})) {
      refuse("the output is MIDI or WAV; end its name with .mid or .wav");
    }
    if (options.wav && !sounds.insert(wav_path(target.output)).second) {
      refuse("its WAV would have the name of another's; rename one of the inputs");
    }
    if (options.wav && is_same_file(wav_path(target.output), target.input)) {
      refuse("its WAV would replace the input; choose another output");
    }
    if (options.wav && is_standard_output(target.output)) refuse("--wav needs a named output");
  }
}

void refuse_replacing_users_files(const Target& target, const midi::File& input,
                                  const std::vector<uint8_t>& output,
                                  const PerformOptions& options) {
  const auto is_at_risk = [&](const fs::path& path) {
    std::error_code ignored;  // writing the file will report it
    return !options.overwrite && path != options.output && fs::is_regular_file(path, ignored);
  };
  const auto refuse = [](const fs::path& path, const std::string& what) {
    throw std::runtime_error(
        fmt::format("{}: this exists, and is not {}; choose another output, or pass --overwrite",
                    path.string(), what));
  };
  const fs::path sound = wav_path(target.output);
  if ((options.wav || is_wav(target.output)) && is_at_risk(sound) && !is_own_wav(sound)) {
    refuse(sound, "a sound that stylenet wrote");
  }
  if (!is_wav(target.output) && target.replaces != Target::Replaces::kItsInput &&
      is_at_risk(target.output) && !is_earlier_performance(target.output, input, output)) {
    refuse(target.output, "marked as an earlier performance of " + input.name);
  }
}

// A file system without attributes refuses, and its outputs then count as the user's own.
void mark_as_performance(const Target& target, const midi::File& input,
                         const std::vector<uint8_t>& output) {
  const std::string mark = mark_of(input.bytes, output);
  setxattr(target.output.c_str(), kMarkName, mark.data(), mark.size(), 0);
}

}  // namespace stylenet::tools
