#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

// The commands that answer questions about traces, as tools of the Model Context Protocol.

namespace warpline {

using McpJson = nlohmann::ordered_json;

/// The result of `tools/list`.
[[nodiscard]] McpJson listTools();

[[nodiscard]] bool isTool(const std::string& name);

/// The command line for a call. It can only read files of this machine. Throws an InputError for arguments that do not
/// suit the tool's schema.
[[nodiscard]] std::vector<std::string> commandLineOf(const std::string& tool, const McpJson& arguments);

/// The result of `tools/call`, from what the command has printed.
[[nodiscard]] McpJson toolResult(const std::string& tool, bool hasFailed, const std::string& output,
                                 const std::string& errors);

/// A command that prints more than this is ended, since its answer is cut anyway.
[[nodiscard]] std::size_t longestOutputOf(const std::string& tool);

}  // namespace warpline
