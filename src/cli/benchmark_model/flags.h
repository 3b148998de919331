// The flags of TFLite's benchmark_model, which thimble bench also takes.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace thimble::cli {

class BenchmarkFlags {
 public:
  // Takes them out of the words of a bench command, and leaves --graph's value as the MODEL. They are not CLI11's to
  // parse, since it would give "--name=" the next word. Throws WrongCall for a bad value.
  static BenchmarkFlags take_from(std::vector<std::string>& words);
  // For --help.
  static std::string summary();

  bool empty() const { return given_.empty(); }
  // These give the default of a flag that is not set.
  std::string text(const std::string& name) const;
  double number(const std::string& name) const;
  bool is_on(const std::string& name) const;

  // Says which of them have no effect and, with --verbose, what each of the others is.
  void report() const;

 private:
  std::map<std::string, std::string> given_;
};

// No parts if the text is empty.
std::vector<std::string> split(const std::string& text, char separator);
// Throws WrongCall, naming the flag, unless all of the text is a finite number.
double parse_number(const std::string& flag, const std::string& text);

}  // namespace thimble::cli
