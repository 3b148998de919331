// Which of a graph's nodes Thimble takes, and what each partition of them has to compute.
#pragma once

#include <unordered_map>

#include "delegate/snapshot.h"
#include "import/tflite/parts.h"

namespace thimble::delegate {

class Claim {
 public:
  explicit Claim(abi::Context& context);

  const tflite::SourceModel& model() const { return snapshot_.model(); }
  // As the context numbers them.
  const std::vector<int32_t>& nodes() const { return nodes_; }
  size_t graph_size() const { return snapshot_.nodes().size(); }
  // The other nodes' operators, and why they are left; empty if there are none.
  std::string describe_rest() const;

  tflite::Part part_for(const abi::Partition& partition) const;

 private:
  const Snapshot snapshot_;
  const tflite::Trial trial_;
  std::vector<int32_t> nodes_;
  std::unordered_map<int32_t, size_t> positions_;  // of each of those among the snapshot's operators
  std::unordered_map<int32_t, size_t> producers_;  // the position of the claimed operator that makes a tensor
  std::vector<bool> is_read_by_tflite_;            // by tensor
};

}  // namespace thimble::delegate
