#include "tools/audio/sound.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "engine/file.h"

namespace stylenet::tools {
namespace {

using namespace std::string_view_literals;

// A RIFF list that names the software. It is the file's last chunk.
constexpr std::string_view kSignature = "LIST\x16\0\0\0INFOISFT\x0A\0\0\0StyleNet\0\0"sv;

}  // namespace

float peak(const Sound& sound) {
  float greatest = 0;
  for (const float sample : sound.samples) greatest = std::max(greatest, std::abs(sample));
  return greatest;
}

void amplify(Sound& sound, double gain) {
  for (float& sample : sound.samples) sample *= static_cast<float>(gain);
}

Sound to_mono(const Sound& sound) {
  Sound mono{.samples = std::vector<float>(sound.samples.size() / sound.channels)};
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    mono.samples[i / sound.channels] += sound.samples[i] / sound.channels;
  }
  return mono;
}

void fade_out(Sound& sound, double seconds) {
  const size_t size = sound.samples.size();
  const size_t faded = std::min(size, static_cast<size_t>(seconds * kSampleRate) * sound.channels);
  for (size_t i = 0; i < faded; ++i) sound.samples[size - 1 - i] *= static_cast<float>(i) / faded;
}

void write_wav(const std::filesystem::path& path, const Sound& sound) {
  constexpr int kSampleBytes = 2;
  constexpr int kPcm = 1;
  const size_t data_bytes = sound.samples.size() * kSampleBytes;
  std::string header = "RIFF";
  const auto put = [&](uint64_t value, int size) {
    for (int i = 0; i < size; ++i) header += static_cast<char>(value >> 8 * i);
  };
  put(36 + data_bytes + kSignature.size(), 4);
  header += "WAVEfmt ";
  put(16, 4);
  put(kPcm, 2);
  put(sound.channels, 2);
  put(kSampleRate, 4);
  put(kSampleRate * sound.channels * kSampleBytes, 4);
  put(sound.channels * kSampleBytes, 2);
  put(8 * kSampleBytes, 2);
  header += "data";
  put(data_bytes, 4);

  static_assert(std::endian::native == std::endian::little);
  std::vector<int16_t> data(sound.samples.size());
  std::ranges::transform(sound.samples, data.begin(), [](float sample) {
    return static_cast<int16_t>(std::rint(std::clamp(sample, -1.0F, 1.0F) * INT16_MAX));
  });
  const std::array pieces = {std::as_bytes(std::span(header)), std::as_bytes(std::span(data)),
                             std::as_bytes(std::span(kSignature))};
  engine::replace_file(path, pieces, engine::Durability::kCached);
}

bool is_own_wav(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string end(kSignature.size(), '\0');
  file.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return end == kSignature;
}

}  // namespace stylenet::tools
