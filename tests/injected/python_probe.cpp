// A library for python_frames.py to call, as PyTorch calls CUDA: without the GIL.

#include <array>
#include <string>

#include "app/recorder/injected/python_frames.h"

using warpline::injected::PythonFrames;

extern "C" const char* describeFrames() {
  static const PythonFrames kPython;
  thread_local std::string text;
  text.clear();
  std::array<PythonFrames::Frame, PythonFrames::kMostFrames> room{};
  for (const PythonFrames::Frame& frame : kPython.take(room)) {
    const PythonFrames::Place place = kPython.placeOf(frame);
    if (place.line > 0) text += place.file + ":" + std::to_string(place.line) + ":" + place.function + "\n";
  }
  return text.c_str();
}
