#include "learn/dataset.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "media/still.h"

namespace pulvinar::learn {
namespace {

namespace fs = std::filesystem;

struct Listing {
  std::vector<fs::path> folders;
  std::vector<fs::path> images;
  std::vector<fs::path> idx_images;
  std::vector<fs::path> others;
};

/// Without what is hidden, or what archivers and notebooks leave behind.
Listing list_folder(const fs::path& folder) {
  Listing listing;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; entry != end; entry.increment(problem)) {
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    if (name.starts_with('.') || name == "__MACOSX" || name == "__pycache__") continue;
    std::error_code ignored;
    const bool is_idx = is_idx_images_name(path) && entry->is_regular_file(ignored);
    (entry->is_directory(ignored) ? listing.folders
     : media::is_still_name(path) ? listing.images
     : is_idx                     ? listing.idx_images
                                  : listing.others)
        .push_back(path);
  }
  if (problem) {
    throw Error(fmt::format("cannot list {}: {}; check its permissions", folder.string(),
                            problem.message()));
  }
  for (auto* paths : {&listing.folders, &listing.images, &listing.idx_images, &listing.others}) {
    std::ranges::sort(*paths);
  }
  return listing;
}

bool names_test_set(const fs::path& idx_file) {
  const std::string name = lower_case(idx_file.filename().string());
  return name.find("t10k") != std::string::npos || name.find("test") != std::string::npos;
}

class Lister {
 public:
  Dataset list(const fs::path& path) {
    std::error_code problem;
    if (!fs::exists(path, problem)) {
      throw UsageError(
          fmt::format("cannot read {}: {}; check the name", path.string(),
                      problem ? problem.message() : "there is no such file or folder"));
    }
    if (fs::is_directory(path, problem)) {
      add_top_folder(path);
    } else if (is_idx_images_name(path)) {
      add_idx_files({path});
    } else {
      dataset_.items.push_back({.file = path});
    }
    report_strays();
    return std::move(dataset_);
  }

 private:
  void add_top_folder(const fs::path& folder) {
    Listing listing = list_folder(folder);
    if (!listing.idx_images.empty()) return add_idx_files(listing.idx_images);
    add_strays(listing.others);
    for (const fs::path& image : listing.images) dataset_.items.push_back({.file = image});

    const auto set_named = [&](std::string_view name) {
      return std::ranges::find_if(listing.folders, [&](const fs::path& set) {
        return lower_case(set.filename().string()) == name && !list_folder(set).folders.empty();
      });
    };
    const auto none = listing.folders.end();
    const auto training = set_named("train");
    auto test = none;
    for (const char* name : {"test", "val", "valid", "validation"}) {
      if (training != none && test == none) test = set_named(name);
    }
    if (test == none) {
      for (const fs::path& members : listing.folders) add_class(members, false);
      return;
    }
    for (const fs::path& other : listing.folders) {
      if (other != *training && other != *test) skipped_files_.push_back(other);
    }
    for (const auto set : {training, test}) {
      const Listing inside = list_folder(*set);
      add_strays(inside.images);
      add_strays(inside.others);
      for (const fs::path& members : inside.folders) add_class(members, set == test);
    }
  }

  void add_class(const fs::path& folder, bool held_out) {
    std::set<fs::path> visited{fs::weakly_canonical(folder.parent_path())};
    std::vector<fs::path> images;
    gather(folder, visited, images);
    if (images.empty()) return log::warning("leaving out {}, which has no images", folder.string());
    const int label = dataset_.label_for(printable(folder.filename().string()));
    for (const fs::path& image : images) {
      dataset_.items.push_back({.file = image, .label = label, .held_out = held_out});
    }
  }

  /// Links are followed, but to no folder twice.
  void gather(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& images) {
    if (std::error_code ignored; !visited.insert(fs::canonical(folder, ignored)).second) return;
    const Listing listing = list_folder(folder);
    images.insert(images.end(), listing.images.begin(), listing.images.end());
    add_strays(listing.idx_images);
    add_strays(listing.others);
    for (const fs::path& below : listing.folders) gather(below, visited, images);
  }

  void add_idx_files(const std::vector<fs::path>& files) {
    std::set<int> used;
    for (const fs::path& file : files) {
      const bool also_unpacked = file.extension() == ".gz" &&
                                 std::ranges::count(files, fs::path(file).replace_extension()) > 0;
      if (also_unpacked) continue;
      const auto idx = std::make_shared<const IdxDataset>(IdxDataset{file, read_idx_images(file)});
      const int count = idx->images.planes().count;
      const std::optional<fs::path> labels_file = idx_labels_of(file);
      const auto labels = labels_file ? read_idx_labels(*labels_file) : std::vector<std::uint8_t>();
      if (labels_file && std::ssize(labels) != count) {
        throw Error(fmt::format("{} has {}, but {} has {}; give two files of one data set",
                                file.string(), counted(count, "image"), labels_file->string(),
                                counted(std::ssize(labels), "label")));
      }
      used.insert(labels.begin(), labels.end());
      const bool held_out = names_test_set(file) && !std::ranges::all_of(files, names_test_set);
      for (int i = 0; i < count; ++i) {
        dataset_.items.push_back({"", idx, i, labels.empty() ? -1 : labels[i], held_out});
      }
    }
    std::vector<int> label_of(256);
    for (const int value : used) label_of[value] = dataset_.label_for(std::to_string(value));
    for (Item& item : dataset_.items) {
      if (item.label >= 0) item.label = label_of[item.label];
    }
  }

  void add_strays(const std::vector<fs::path>& paths) {
    skipped_files_.insert(skipped_files_.end(), paths.begin(), paths.end());
  }

  void report_strays() const {
    constexpr std::size_t kNamed = 5;
    for (std::size_t i = 0; i < skipped_files_.size(); ++i) {
      log::write(
          i < kNamed ? log::Level::info : log::Level::debug,
          fmt::format("leaving out {}, which is no image of a class", skipped_files_[i].string()));
    }
    if (skipped_files_.size() > kNamed) {
      log::info("leaving out {} more such; --verbose names them", skipped_files_.size() - kNamed);
    }
  }

  Dataset dataset_;
  std::vector<fs::path> skipped_files_;
};

}  // namespace

std::string Item::name() const {
  return idx ? fmt::format("{}#{}", idx->name, index) : file;
}

bool Dataset::has_held_out() const {
  return std::ranges::any_of(items, &Item::held_out);
}

int Dataset::label_for(const std::string& name) {
  const auto label = std::ranges::find(classes, name) - classes.begin();
  if (label == std::ssize(classes)) classes.push_back(name);
  return static_cast<int>(label);
}

Dataset list_dataset(const fs::path& path) {
  return Lister().list(path);
}

Dataset only_classes(const Dataset& dataset, std::span<const std::string> names) {
  Dataset chosen;
  std::vector<int> label_of(dataset.classes.size(), -1);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(dataset.classes, name);
    if (found == dataset.classes.end()) {
      throw UsageError(
          fmt::format("--classes: the data has no class '{}'; name folders of it", name));
    }
    label_of[found - dataset.classes.begin()] = chosen.label_for(name);
  }
  for (const Item& item : dataset.items) {
    if (item.label < 0 || label_of[item.label] < 0) continue;
    chosen.items.push_back(item);
    chosen.items.back().label = label_of[item.label];
  }
  return chosen;
}

}  // namespace pulvinar::learn
