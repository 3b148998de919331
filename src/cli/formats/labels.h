// Label files: a name on each line, perhaps after its number.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace thimble::cli {

struct ClassNames {
  std::map<int64_t, std::string> by_class;
  std::string remark = {};  // says so if the labels were shifted
};

class Labels {
 public:
  explicit Labels(std::string_view bytes);

  int64_t count() const { return static_cast<int64_t>(lines_.size()); }
  // `offset` is the class of the first label. Without it, fails unless it is plain which label is whose.
  ClassNames for_classes(int64_t classes, std::optional<int> offset) const;

 private:
  std::vector<std::string> lines_;
  std::map<int64_t, std::string> numbered_;  // empty unless each label has a number of its own
};

}  // namespace thimble::cli
