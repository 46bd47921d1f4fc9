// A run's output folder, which one process holds at a time.
#pragma once

#include <filesystem>

#include "train/open_file.h"

namespace stylenet::train {

inline constexpr const char* kModelName = "model.safetensors";
inline constexpr const char* kMetricsName = "metrics.jsonl";

class RunFolder {
 public:
  // Creates the folder and locks it. The system drops the lock when the process ends, however it
  // ends. Throws if the folder cannot be written, is in use, or holds a model or metrics that the
  // run would replace without having made them.
  explicit RunFolder(const std::filesystem::path& path);

  std::filesystem::path model() const { return path_ / kModelName; }
  std::filesystem::path checkpoint() const { return path_ / "checkpoint.safetensors"; }
  std::filesystem::path metrics() const { return path_ / kMetricsName; }

 private:
  std::filesystem::path path_;
  OpenFile lock_;
};

}  // namespace stylenet::train
