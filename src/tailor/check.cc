#include "tailor/check.h"

#include <random>
#include <sstream>

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::tailor {
namespace {

#if defined(__x86_64__)
constexpr bool kCanRunWine = true;
#else
constexpr bool kCanRunWine = false;
#endif

fs::path selftest(const fs::path& output, const Target& target) {
  const fs::path program = output / target.name / "bin/thimble-selftest";
  const fs::path for_windows = program.string() + ".exe";
  return fs::exists(for_windows) ? for_windows : program;
}

std::string only_built(const std::string& why) { return "only built: " + why; }

std::string judge(const Target& target, const Outcome& outcome, const std::string& how) {
  const bool has_passed = outcome.succeeded && outcome.output.find("self-test passed") != std::string::npos;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) cli::note(target.name + ": " + line);
  cli::require(has_passed, "{}: the self-test ran {} and failed", target.name, how);
  const bool is_whole = outcome.output.find("not run, as") == std::string::npos;
  return cli::text("self-test ran {} and passed{}", how, is_whole ? "" : ", but only opened some models");
}

Outcome run_under(Command command, const fs::path& program) {
  command.push_back(program.string());
  return attempt(command);
}

std::string check_with_qemu(const Target& target, const fs::path& root, const fs::path& output) {
  const std::string qemu = "qemu-" + target.cpu;
  if (find_program(qemu).empty()) return only_built(qemu + " is missing; Debian has it in qemu-user");
  return judge(target, run_under({qemu, "-L", root.string()}, selftest(output, target)), "under " + qemu);
}

std::string check_with_wine(const Target& target, const fs::path& output) {
  if (!kCanRunWine) return only_built("wine needs an x86-64 machine");
  if (find_program("wine").empty()) return only_built("wine is missing; Debian has it in wine");
  // A prefix of our own, with no menu entries, debugger window, or offers to download Mono and Gecko.
  const fs::path prefix = cache_folder() / "wine";
  const FolderLock lock(prefix);
  const Outcome outcome = run_under({"env", "WINEPREFIX=" + prefix.string(), "WINEDEBUG=-all,err+module",
                                     "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe=", "wine"},
                                    selftest(output, target));
  if (!outcome.succeeded && target.cpu == "i386" && outcome.output.find("wine32 is missing") != std::string::npos) {
    return only_built("32-bit wine is missing; Debian has it in wine32:i386");
  }
  return judge(target, outcome, "under wine");
}

std::string check_with_adb(const Target& target, const fs::path& output) {
  const std::string advice = ", and THIMBLE_ANDROID_ROOT is not set";
  if (find_program("adb").empty()) return only_built("adb is missing" + advice);
  const Outcome asked = attempt({"adb", "shell", "getprop ro.product.cpu.abilist"});
  // Notices about adb's server come first.
  const std::string answer = asked.output.substr(asked.output.rfind('\n') + 1);
  if (!asked.succeeded) return only_built("adb reaches no device (" + answer + ")" + advice);
  const std::string abi = target.android_abi();
  if (("," + answer + ",").find("," + abi + ",") == std::string::npos) return only_built("the device runs " + answer);

  const std::string remote = cli::text("/data/local/tmp/thimble-selftest-{}", std::random_device()());
  const std::string program = selftest(output, target).lexically_relative(output).string();
  Command push = {"adb", "push"};
  for (const std::string& part : Command{target.name, "models", "selftest.recording"}) {
    if (fs::exists(output / part)) push.push_back((output / part).string());
  }
  push.push_back(remote);
  const std::string start = shell_line({remote + "/" + program});
  Outcome outcome = attempt({"adb", "shell", "mkdir " + remote});
  if (outcome.succeeded) outcome = attempt(push);
  if (outcome.succeeded) outcome = attempt({"adb", "shell", "chmod 755 " + start + " && " + start});
  attempt({"adb", "shell", "rm -rf " + remote});
  return judge(target, outcome, "on a device");
}

// The field of an ELF header that names the CPU.
std::string elf_machine(const fs::path& file) {
  constexpr size_t kOffset = 18;
  const std::string bytes = cli::read_file(file.string());
  return bytes.substr(std::min(kOffset, bytes.size()), 2);
}

std::string check_android(const Target& target, const fs::path& output) {
  const fs::path root = environment("THIMBLE_ANDROID_ROOT");
  if (root.empty()) return check_with_adb(target, output);
  cli::require(fs::is_directory(root / "system/bin"), "THIMBLE_ANDROID_ROOT is {}, which has no system/bin",
               root.string());
  const fs::path loader = root / (target.cpu.ends_with("64") ? "system/bin/linker64" : "system/bin/linker");
  if (!fs::exists(loader) || elf_machine(loader) != elf_machine(selftest(output, target))) {
    return only_built("THIMBLE_ANDROID_ROOT has no loader for this ABI");
  }
  return check_with_qemu(target, root, output);
}

}  // namespace

std::string check_target(const Tools& tools, const Target& target, const std::optional<Command>& emulator,
                         const fs::path& output) {
  if (emulator) {
    const std::string how =
        emulator->size() == 1 ? "natively" : "under " + fs::path((*emulator)[1]).filename().string();
    return judge(target, run_under(*emulator, selftest(output, target)), how);
  }
  if (target.platform == Platform::kAndroid) return check_android(target, output);
  if (target.platform == Platform::kWindows) return check_with_wine(target, output);
  if (target.platform == Platform::kIos) return only_built("iOS programs need Apple's simulator or a device");
  if (!tools.toolchain.empty()) return only_built("the toolchain file sets no CMAKE_CROSSCOMPILING_EMULATOR");
  const fs::path libc = find_target_file(tools, target, "libc.so.6");
  if (libc.empty()) return only_built("the target's C library is missing");
  return check_with_qemu(target, fs::canonical(libc).parent_path().parent_path(), output);
}

}  // namespace thimble::tailor
