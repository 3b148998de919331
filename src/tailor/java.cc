#include "tailor/java.h"

#include <array>

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/files.h"

namespace thimble::tailor {
namespace {

constexpr const char* kAar = "thimble.aar";

// The operators of Operator.java, whose reference kernels serve every type, and tuned kernels for what pictures need.
constexpr std::array kDjlOperators = {
    Op::kUnary,     Op::kBinary,  Op::kCompare, Op::kSelect,    Op::kCast,   Op::kMatMul,         Op::kResize,
    Op::kReduce,    Op::kSoftmax, Op::kScan,    Op::kArgReduce, Op::kTopK,   Op::kNonZero,        Op::kTranspose,
    Op::kBroadcast, Op::kSlice,   Op::kConcat,  Op::kPad,       Op::kGather, Op::kGatherElements, Op::kScatterNd};
constexpr std::array kDjlTunedKernels = {"binary_f32", "convert", "resize_f32", "transpose", "slice", "concat"};

// The same files give the same bytes.
void zip_folder(const Tools& tools, const fs::path& folder, const fs::path& archive) {
  Command command = {tools.cmake.string(),
                     "-E",
                     "chdir",
                     folder.string(),
                     tools.cmake.string(),
                     "-E",
                     "tar",
                     "cf",
                     archive.string(),
                     "--format=zip",
                     "--mtime=2000-01-01"};
  for (const fs::path& file : files_in(folder)) command.push_back(file.string());
  execute(command);
}

fs::path find_javac() {
  const fs::path home = environment("JAVA_HOME");
  return !home.empty() && fs::exists(home / "bin/javac") ? home / "bin/javac" : find_program("javac");
}

// The Java classes as a jar, which is compiled once for each JDK; or why there is none.
Outcome compile_classes(const Tools& tools) {
  const fs::path javac = find_javac();
  if (javac.empty()) return {false, "there is no javac in JAVA_HOME or on the PATH"};
  const fs::path sources = tools.kit / "bindings/java/core/src/main/java";
  std::string identity = fs::weakly_canonical(javac).string();
  for (const fs::path& file : files_in(sources)) identity += cli::read_file((sources / file).string());

  const fs::path cache = cache_folder() / ("java-" + fingerprint(identity));
  const FolderLock lock(cache);
  if (!fs::exists(cache / "classes.jar")) {
    fs::create_directories(cache / "classes");
    Command command = {javac.string(), "--release", "8", "-d", (cache / "classes").string()};
    // In the C locale a JVM can spell only ASCII paths.
    command.insert(command.begin(), {"env", "LC_ALL=C.UTF-8"});
    for (const fs::path& file : files_in(sources)) command.push_back((sources / file).string());
    if (const Outcome compiled = attempt(command); !compiled.succeeded) {
      return {false, javac.string() + " failed: " + compiled.output};
    }
    zip_folder(tools, cache / "classes", cache / "new.jar");
    fs::rename(cache / "new.jar", cache / "classes.jar");
  }
  return {true, cli::read_file((cache / "classes.jar").string())};
}

}  // namespace

void keep_djl_operators(Selection& selection) {
  for (const Op op : kDjlOperators) {
    selection.rules.insert(traits(op).name);
    selection.reference_kernels.insert(traits(op).name);
  }
  selection.tuned_kernels.insert(kDjlTunedKernels.begin(), kDjlTunedKernels.end());
}

std::optional<std::string> write_aar(const Options& options, const Tools& tools, const std::vector<Target>& targets,
                                     const fs::path& output) {
  const fs::path folder = output / "aar.parts";
  std::vector<std::string> abis;
  for (const Target& target : targets) {
    if (target.platform != Platform::kAndroid) continue;
    abis.push_back(target.android_abi());
    fs::create_directories(folder / "jni");
    fs::rename(output / target.name / "aar", folder / "jni" / abis.back());
  }
  if (abis.empty()) return std::nullopt;

  const Outcome classes = compile_classes(tools);
  if (classes.succeeded) {
    fs::copy(tools.kit / "bindings/java/android/.", folder);
    update_file(folder / "classes.jar", classes.output);
    update_file(folder / "R.txt", "");
    zip_folder(tools, folder, output / kAar);
  }
  fs::remove_all(folder);

  const fs::path published = fs::path(options.output) / kAar;
  if (classes.succeeded) return cli::text("{}, for {}", published.string(), cli::joined(abis));
  cli::note(cli::text("thimble: {} is not written{}. It needs JDK 11 or newer, such as Android Studio's, and {}",
                      published.string(), fs::exists(published) ? ", and the one there is of an earlier run" : "",
                      classes.output));
  return std::nullopt;
}

}  // namespace thimble::tailor
