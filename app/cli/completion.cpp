#include "app/cli/completion.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "timeline/base/text.h"

namespace warpline {

std::string completionsOf(const CLI::App& program, std::span<const std::string> words) {
  // What follows -- is another program's.
  if (words.empty() || std::ranges::count(words.first(words.size() - 1), "--") > 0) return {};
  std::string lines;
  const auto offer = [&](std::string_view word, const std::string& help) {
    if (word.starts_with(words.back())) lines += std::string(word) + "\t" + help + "\n";
  };
  const CLI::App* command = &program;
  for (const CLI::App* one : program.get_subcommands({})) {
    if (words.size() == 1) offer(one->get_name(), one->get_description());
    if (words.size() > 1 && one->get_name() == words.front()) command = one;
  }
  const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
  const CLI::Option* open = before.starts_with('-') ? command->get_option_no_throw(before) : nullptr;
  if (open != nullptr && open->get_expected_min() > 0) {
    const std::string choices = open->get_type_name();
    if (choices.find('|') == std::string::npos) return {};
    for (const std::string_view choice : split(choices, '|')) offer(choice, "");
    return lines;
  }
  if (!words.back().starts_with('-')) return lines;
  for (const CLI::Option* option : command->get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) offer("--" + name, option->get_description());
  }
  return lines;
}

}  // namespace warpline
