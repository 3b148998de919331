// Cuts a runtime to fit some models, and builds it for other machines.
#pragma once

#include <string>
#include <vector>

namespace thimble::tailor {

// Paths are UTF-8.
struct Options {
  std::vector<std::string> models;    // in any format; may be none with all_ops
  std::vector<std::string> targets;   // of target_names(), or with a toolchain any name; none for the host
  std::vector<std::string> backends;  // to hold besides cpu
  std::string output;                 // the folder to write
  std::string toolchain;              // a CMake toolchain file, to use instead of clang
  std::vector<std::string> samples;   // [NAME=]FILE, to record in place of a made-up input
  // As for compiling, and the same for each model.
  std::string signature;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string custom_ops;      // a library for this machine
  bool plugins = false;        // let the library load plug-in backends
  bool all_ops = false;        // keep every kernel
  bool fp16 = false;           // keep the kernels of the session option fp16
  bool embed = false;          // put the models inside the library
  bool check = false;          // run the self-test wherever that is possible
  bool jni = false;            // put the JNI in each shared library, as the AAR's always have it
  bool djl = false;            // likewise, and keep what the DJL engine's arrays need
  bool app_container = false;  // mark Windows libraries for UWP
  bool nuget = false;          // also write a package for .NET
};

// The targets and their groups.
std::vector<std::string> target_names();

// Why these options are a wrong call, or "" if they are not.
std::string wrong_usage(const Options& options);

// Progress goes to standard error and the report to standard output. Failures are thrown as Error.
void run(const Options& options);

}  // namespace thimble::tailor
