#pragma once

#include <QStringList>

#include <array>

namespace warpline {

struct Editor {
  const char* title;
  /// With {file} and {line} in it.
  const char* command;
};
inline constexpr auto kEditors = std::to_array<Editor>({
    {"VS Code", "code --goto {file}:{line}"},
    {"Visual Studio", R"(devenv {file} /command "Edit.GoTo {line}")"},
    {"CLion", "clion --line {line} {file}"},
    {"Qt Creator", "qtcreator -client {file}:{line}"},
});

/// The program and its arguments. The command is split before the file is put in, and no shell sees it, so nothing in
/// a path can become an argument or a command. A command without {file} gets the file at its end.
[[nodiscard]] QStringList editorCommand(const QString& command, const QString& absoluteFile, int line);

}  // namespace warpline
