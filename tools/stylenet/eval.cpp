#include "tools/stylenet/eval.h"

#include <fmt/core.h>

#include <cstdio>
#include <iostream>
#include <map>
#include <set>
#include <stdexcept>

#include "midi/folder.h"
#include "model/perform.h"
#include "tools/stylenet/targets.h"
#include "train/split_file.h"

namespace stylenet::tools {
namespace {

namespace fs = std::filesystem;

// Pieces whose scores are averaged together.
struct PieceSet {
  std::string name;
  std::vector<fs::path> files;
};

// One set for each folder beside the split file, since that is how a corpus keeps its styles.
std::vector<PieceSet> sets_of_split(const fs::path& split, const std::string& side_name) {
  const train::Side side = side_name == "train"        ? train::Side::kTrain
                           : side_name == "validation" ? train::Side::kValidation
                                                       : train::Side::kTest;
  std::map<std::string, std::set<fs::path>> folders;
  for (const train::SplitRow& row : train::read_split_file(split)) {
    if (row.side != side) continue;
    const fs::path folder = fs::absolute(row.path).lexically_normal().parent_path();
    const fs::path within =
        folder.lexically_proximate(fs::absolute(split).lexically_normal().parent_path());
    const fs::path& top = *within.begin();
    folders[top == "." || top == ".." ? folder.filename() : top].insert(row.path);
  }
  if (folders.empty()) {
    throw std::runtime_error(fmt::format("{}: it has no {} piece; choose another side with --split",
                                         split.string(), side_name));
  }
  std::vector<PieceSet> sets;
  sets.reserve(folders.size());
  for (const auto& [name, files] : folders) {
    sets.push_back({fmt::format("{} ({})", name, side_name), {files.begin(), files.end()}});
  }
  return sets;
}

std::vector<PieceSet> find_sets(const EvalOptions& options, std::vector<std::string>& errors) {
  std::vector<PieceSet> sets;
  for (const std::string& input : options.inputs) {
    if (fs::is_directory(input)) {
      const midi::FolderListing listing = midi::find_files(input);
      errors.insert(errors.end(), listing.errors.begin(), listing.errors.end());
      sets.push_back({input, listing.files});
    } else if (has_extension(input, {".tsv", ".csv", ".txt"})) {
      for (PieceSet& set : sets_of_split(input, options.split)) sets.push_back(std::move(set));
    } else {
      sets.push_back({input, {input}});
    }
  }
  return sets;
}

// Each file is read twice, so that only one is ever in memory: the baselines need the whole set.
SetScores score_set(const PieceSet& set, const std::vector<std::string>& styles,
                    model::Performers& performers, std::vector<std::string>& errors) {
  SetScores scores{set.name};
  for (const std::string& style : styles) scores.players.push_back({style});
  model::Baselines baselines;
  for (const fs::path& path : set.files) {
    try {
      const midi::Piece piece = midi::read_piece(path);
      if (midi::distinct_velocities(piece) < 2) {
        fmt::print(stderr, "warning: {}: left out, since it has no {} to compare with\n",
                   path.string(), piece.notes.empty() ? "piano notes" : "dynamics");
        continue;
      }
      std::vector<model::Score> by_style;
      for (const std::vector<uint8_t>& velocities : performers.velocities(piece)) {
        by_style.push_back(model::score(piece, velocities));
      }
      for (size_t i = 0; i < styles.size(); ++i) scores.players[i].pieces.push_back(by_style[i]);
      scores.pieces.push_back(path.string());
      baselines.add(piece);
    } catch (const midi::Error& error) {
      errors.emplace_back(error.what());
    }
  }

  PlayerScores pitch{.name = "pitch", .baseline = true};
  PlayerScores constant{.name = "constant", .baseline = true};
  for (const std::string& path : scores.pieces) {
    const midi::Piece piece = midi::read_piece(path);
    pitch.pieces.push_back(model::score(piece, baselines.by_pitch(piece)));
    constant.pieces.push_back(model::score(piece, baselines.constant(piece)));
  }
  scores.players.insert(scores.players.end(), {pitch, constant});
  return scores;
}

}  // namespace

std::vector<SetScores> score_model(const EvalOptions& options, model::ModelFile& file,
                                   kernels::Device& device, std::vector<std::string>& errors) {
  const std::vector<std::string>& styles = file.architecture().styles;
  model::Performers performers(device, file, styles);

  std::vector<SetScores> results;
  for (const PieceSet& set : find_sets(options, errors)) {
    const size_t earlier_errors = errors.size();
    SetScores scores = score_set(set, styles, performers, errors);
    if (!scores.pieces.empty()) {
      results.push_back(std::move(scores));
    } else if (errors.size() == earlier_errors) {
      errors.push_back(set.name + ": nothing to score; give MIDI files that a pianist has played");
    }
  }
  return results;
}

int eval(const EvalOptions& options) {
  train::Console err(std::cerr);
  model::ModelFile file(model_path(options));
  std::vector<std::string> errors;
  const std::vector<SetScores> results =
      score_model(options, file, *open_device(options, err), errors);
  fmt::print("{}", options.json ? format_json(results) : format_table(results, options.pieces));
  if (std::fflush(stdout) != 0) errors.emplace_back("cannot write the scores");
  for (const std::string& error : errors) fmt::print(stderr, "error: {}\n", error);
  return errors.empty() ? 0 : 1;
}

}  // namespace stylenet::tools
