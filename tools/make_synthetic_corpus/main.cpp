// make_synthetic_corpus [FOLDER]
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>

#include "engine/file.h"
#include "tools/make_synthetic_corpus/composer.h"

namespace {

namespace fs = std::filesystem;
using namespace stylenet;
using synthetic::Dynamics;

constexpr int kPieces = 40;
constexpr int kBars = 32;

void write(const fs::path& path, uint64_t seed, Dynamics dynamics) {
  const std::vector<uint8_t> bytes = midi::serialize(synthetic::compose(seed, kBars, dynamics));
  if (fs::exists(path) && midi::read_file(path).bytes != bytes) {
    throw midi::Error(path, "this exists, and is another piece; choose another folder");
  }
  fs::create_directories(path.parent_path());
  engine::replace_file(path, std::as_bytes(std::span(bytes)), engine::Durability::kCached);
}

int run(int argc, char** argv) {
  CLI::App app("Writes a small synthetic corpus in two styles, and a flat piece to perform.",
               "make_synthetic_corpus");
  std::string folder = "data/synthetic";
  app.add_option("folder", folder, "Where to write them")->capture_default_str();
  app.footer("Example:\n  make_synthetic_corpus data/synthetic");
  CLI11_PARSE(app, argc, argv);

  const fs::path root = folder;
  for (int piece = 1; piece <= kPieces; ++piece) {
    const std::string name = fmt::format("synthetic_{:02}.mid", piece);
    write(root / "classical" / name, piece, Dynamics::kClassical);
    write(root / "jazz" / name, kPieces + piece, Dynamics::kJazz);
  }
  write(root / "flat.mid", 0, Dynamics::kFlat);
  fmt::print("wrote {} synthetic pieces to {}, and {} to perform\n", 2 * kPieces, folder,
             (root / "flat.mid").string());
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
