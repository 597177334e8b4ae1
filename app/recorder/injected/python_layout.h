#pragma once

#include <string>

namespace warpline::injected {

/// Offsets into the structs of one version of CPython on a 64-bit system, or -1 where it has no such member.
struct PythonLayout {
  int minor;
  // In a thread's state; and in the C frame that lies there, where the version has one.
  int pthread;
  int status;
  int frame;
  int frameInCFrame;
  // In a frame.
  int previous;
  int code;
  int instruction;
  int owner;
  // In a code object.
  int firstLine;
  int file;
  int function;
  int lineTable;
  /// With this, a frame points to its instruction. Without it, the frame counts in `instructionBytes`.
  int bytecode;
  int instructionBytes;
};

/// The interpreter in this process. Python 3.9 to 3.14 with the GIL are known.
struct PythonVersion {
  /// Null if there is no interpreter, or it is not known.
  const PythonLayout* layout = nullptr;
  /// What an interpreter that is not known calls its version.
  std::string unknown;
};

[[nodiscard]] PythonVersion findPython();

}  // namespace warpline::injected
