#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "learn/idx.h"

namespace pulvinar::learn {

/// An IDX file that has been read.
struct IdxDataset {
  std::string name;
  IdxImages images;
};

/// One picture, which may not have been read yet.
struct Item {
  std::string file{};                       ///< Empty for a picture in an IDX file.
  std::shared_ptr<const IdxDataset> idx{};  ///< Null for an image file.
  int index = 0;                            ///< In the IDX file.
  int label = -1;                           ///< Among its Dataset's classes, or -1 if it has none.
  bool held_out = false;                    ///< It is of the data's own test set.

  /// The file, or as in "t10k-images-idx3-ubyte.gz#12".
  [[nodiscard]] std::string name() const;
};

struct Dataset {
  std::vector<std::string> classes;  ///< Each has an item, and is a valid class name.
  std::vector<Item> items;

  [[nodiscard]] bool has_held_out() const;

  /// The index of `name` among the classes. A new name is appended.
  int label_for(const std::string& name);
};

/// Lists an image, an IDX file, or a folder of images, of class folders or of IDX files. A folder
/// may also hold `train` and `test`, each with class folders. The order is that of the names. What
/// it leaves out is logged. Throws UsageError if there is nothing at `path`.
Dataset list_dataset(const std::filesystem::path& path);

/// Only the classes `names`, in that order. Throws UsageError for one that it lacks.
Dataset only_classes(const Dataset& dataset, std::span<const std::string> names);

}  // namespace pulvinar::learn
