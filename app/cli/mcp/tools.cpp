#include "app/cli/mcp/tools.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/command.h"
#include "timeline/base/text.h"
#include "timeline/platform/file.h"
#include "timeline/platform/host_path.h"
#include "timeline/sql/sql_query.h"

namespace warpline {
namespace {

constexpr int kUsualRows = 10;
constexpr std::string_view kPictureTool = "picture";

struct Tool {
  Command command;
  /// The arguments that are no options, in their order.
  std::vector<std::string> operands;
  std::vector<OptionInfo> options;
};

/// Options that write, start another program or fill the cache with parts are not offered, nor those that are always
/// set.
bool isOffered(const OptionInfo& option) {
  return !containsAny(option.name, {"--output", "--force", "--use-nsys", "--load-", "--with-notes", "--fail-"});
}

/// "whole_trace" for "--whole-trace".
std::string parameterOf(const OptionInfo& option) {
  std::string name = option.name.substr(2);
  std::ranges::replace(name, '-', '_');
  return name;
}

const std::vector<Tool>& tools() {
  static const std::vector<Tool> kTools = [] {
    std::vector<Tool> all;
    for (const Command& command : questionCommands()) {
      Tool& tool = all.emplace_back(Tool{command, {"trace"}, optionsOf(command)});
      if (command.name == "diff") tool.operands = {"before", "after"};
      if (command.name == "sql") tool.operands.emplace_back("query");
      std::erase_if(tool.options, [](const OptionInfo& option) { return !isOffered(option); });
    }
    return all;
  }();
  return kTools;
}

const Tool* findTool(const std::string& name) {
  const auto found = std::ranges::find(tools(), name, [](const Tool& tool) { return tool.command.name; });
  return found == tools().end() ? nullptr : &*found;
}

McpJson schemaOf(const OptionInfo& option) {
  constexpr auto kTypes = std::to_array<const char*>({"boolean", "integer", "string", "array"});
  McpJson schema{{"type", kTypes.at(indexOf(option.type))}, {"description", option.help}};
  if (option.type == OptionInfo::Type::Texts) schema["items"] = {{"type", "string"}};
  if (!option.choices.empty()) schema["enum"] = option.choices;
  if (option.name == "--top") schema["default"] = kUsualRows;
  return schema;
}

std::string describeOperand(const std::string& name) {
  if (name != "query") return "The path of a trace, of a folder of ranks, or a pattern";
  return fmt::format(
      "One SQLite statement on the tables kernels, copies, calls, ranges, threads, gpus and arguments. To see the "
      "columns of one, select * from it with top 1. For example: {}",
      oneLine(exampleQueries().front().query));
}

/// Assistants give numbers for times as often as text.
std::string textOf(const std::string& name, const McpJson& value) {
  std::string text = value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
  if (text.empty() || contains(text, std::string_view("\0", 1))) throw InputError(name + " needs a text or a number.");
  return text;
}

void addOption(const OptionInfo& option, const McpJson& value, std::vector<std::string>& line) {
  const std::string name = parameterOf(option);
  if (option.type == OptionInfo::Type::Flag) {
    if (!value.is_boolean()) throw InputError(name + " is true or false.");
    if (value.get<bool>()) line.push_back(option.name);
    return;
  }
  for (const McpJson& one : value.is_array() ? value : McpJson::array({value}))
    line.push_back(option.name + "=" + textOf(name, one));
}

std::string inBase64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<std::uint8_t>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

McpJson textContent(std::string_view text) {
  const std::size_t longest = longestOutputOf("");
  std::string shown(text.substr(0, longest));
  if (text.size() > longest) shown += "\n[The answer is cut here. Ask for fewer rows or a narrower scope.]";
  return {{"type", "text"}, {"text", toValidUtf8(shown)}};
}

}  // namespace

McpJson listTools() {
  McpJson list = McpJson::array();
  for (const Tool& tool : tools()) {
    McpJson properties;
    for (const std::string& operand : tool.operands)
      properties[operand] = {{"type", "string"}, {"description", describeOperand(operand)}};
    for (const OptionInfo& option : tool.options) properties[parameterOf(option)] = schemaOf(option);
    list.push_back({{"name", tool.command.name},
                    {"description", tool.command.summary},
                    {"inputSchema",
                     {{"type", "object"},
                      {"properties", properties},
                      {"required", tool.operands},
                      {"additionalProperties", false}}},
                    {"annotations", {{"readOnlyHint", true}, {"openWorldHint", false}}}});
  }
  return {{"tools", list}};
}

bool isTool(const std::string& name) { return findTool(name) != nullptr; }

std::vector<std::string> commandLineOf(const std::string& tool, const McpJson& arguments) {
  const Tool& wanted = *findTool(tool);
  if (!arguments.is_object()) throw InputError("The arguments must be an object.");
  const auto has = [&](const std::string& name) { return arguments.contains(name) && !arguments[name].is_null(); };
  std::vector<std::string> line{tool};
  std::vector<std::string> known = wanted.operands;
  for (const OptionInfo& option : wanted.options) {
    const std::string& name = known.emplace_back(parameterOf(option));
    if (has(name)) addOption(option, arguments[name], line);
  }
  for (const auto& argument : arguments.items()) {
    if (std::ranges::count(known, argument.key()) == 0)
      throw InputError(tool + " has no argument '" + argument.key() + "'.", "It has: " + joined(known, ", "));
  }
  if (tool == kPictureTool) {
    line.emplace_back("--output=-");
  } else {
    if (!has("top")) line.push_back(fmt::format("--top={}", kUsualRows));
    if (has("format") && arguments["format"] == "json") line.emplace_back("--with-notes");
  }
  line.emplace_back("--");
  for (const std::string& operand : wanted.operands) {
    if (!has(operand)) throw InputError(fmt::format("{} needs the argument {}.", tool, operand));
    line.push_back(textOf(operand, arguments[operand]));
    if (operand != "query" && asHostPath(line.back()))
      throw InputError("This server reads only the files of its own machine.",
                       "For those of a host, run it there: ssh HOST warpline mcp");
  }
  return line;
}

McpJson toolResult(const std::string& tool, bool hasFailed, const std::string& output, const std::string& errors) {
  McpJson content = McpJson::array();
  if (tool == kPictureTool && !hasFailed) {
    content.push_back({{"type", "image"}, {"mimeType", "image/png"}, {"data", inBase64(output)}});
  } else if (!output.empty()) {
    content.push_back(textContent(output));
  }
  if (!errors.empty() || content.empty())
    content.push_back(textContent(errors.empty() ? "The command gave no answer." : errors));
  return {{"content", content}, {"isError", hasFailed}};
}

std::size_t longestOutputOf(const std::string& tool) { return tool == kPictureTool ? std::size_t{1} << 24 : 40'000; }

}  // namespace warpline
