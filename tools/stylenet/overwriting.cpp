#include "tools/stylenet/overwriting.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

#include "midi/notes.h"
#include "tools/stylenet/paths.h"

namespace stylenet::tools {
namespace {

namespace fs = std::filesystem;

// Whether the file differs from the input in its pitched notes' velocities and nothing else.
bool is_performance_of(const midi::File& input, const fs::path& path) {
  std::vector<uint8_t> bytes;
  try {
    bytes = midi::read_file(path).bytes;
  } catch (const midi::Error&) {
    return false;
  }
  if (bytes.size() != input.bytes.size()) return false;
  for (const midi::Note& note : midi::find_notes(input)) {
    if (note.instrument == midi::Instrument::kDrums) continue;
    bytes[note.velocity_offset] = input.bytes[note.velocity_offset];
  }
  return bytes == input.bytes;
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
  if (!is_wav(target.output) && target.replaces != Target::Replaces::kItsInput &&
      is_at_risk(target.output) && !is_performance_of(input, target.output)) {
    refuse(target.output, "an earlier performance of " + input.name);
  }
  const fs::path sound = wav_path(target.output);
  if ((options.wav || is_wav(target.output)) && is_at_risk(sound) && !is_own_wav(sound)) {
    refuse(sound, "a sound that stylenet wrote");
  }
}

}  // namespace stylenet::tools
