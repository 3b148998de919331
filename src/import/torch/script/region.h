// A stretch of code that is followed apart from the rest, and whose changes can be taken back.
#pragma once

#include "import/torch/script/flow.h"

namespace thimble::torch::script {

// What code can change.
struct Place {
  // Nothing if an attribute has no value.
  std::optional<Datum> get(Scope& scope) const;
  // Its value, for a join that is used where the place is now.
  std::optional<Form> describe_before(Flow& flow, Scope& scope) const;
  void set(Flow& flow, const Datum& value) const;
  // A list that is changed in place stays one list.
  Lengths lengths() const { return holder.kind() == Datum::Kind::kList ? Lengths::kRuntime : Lengths::kChoice; }
  bool operator==(const Place& other) const = default;

  Datum holder = {};                      // an instance, or a list or dict whose whole contents are meant
  std::string attribute = {};             // of an instance
  std::shared_ptr<Storage> storage = {};  // or else the elements of a tensor
};

class Region {
 public:
  enum class Graph : uint8_t { kNested, kSame };

  // The Flow works in it from now until it is left.
  explicit Region(Flow& flow, Graph graph = Graph::kNested);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  // Drops its subgraph, and those made since, unless it was kept.
  ~Region();

  Scope& scope() const { return nested_ ? *nested_ : outer_scope_; }
  void keep() { is_kept_ = true; }

  // Runs the action, describes its result, and takes its changes back. If it raises, gives the
  // message.
  std::optional<std::string> follow(const Flow::Action& action);
  const Form& result() const { return result_; }
  const std::vector<Place>& changed() const { return changed_; }
  // These two speak of any place, as the Region left it.
  bool has(const Place& place) const;
  Form form_of(const Place& place);

  // How many places outside hold it.
  int holders(const void* identity);
  // What in-place operators may have written to.
  const Identities& written() const { return written_; }
  // What became stale within it.
  const Identities& stale() const { return stale_; }
  bool has_lasting_changes();

  void save(const Datum& container);
  void add_written(const Identities& identities);

 private:
  void count_holders();
  void list_changes();
  // Leaves it, or enters it again.
  void cross();

  Flow& flow_;
  Scope& outer_scope_;
  Region* outer_;
  std::unique_ptr<Scope> nested_;
  bool is_entered_ = true;
  bool is_kept_ = false;
  // What it changed outside, each with the contents that it does not have at present: while the Region is being
  // followed those from before, and afterwards those that it left. The first container is the frame.
  std::vector<std::pair<Datum, Datum>> saved_;
  std::vector<std::pair<std::shared_ptr<Storage>, Symbol>> saved_storages_;
  std::optional<std::map<const void*, int>> holders_;
  Identities written_;
  Identities stale_;
  Form result_;
  std::vector<Place> changed_;
};

}  // namespace thimble::torch::script
