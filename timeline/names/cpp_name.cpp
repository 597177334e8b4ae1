#include "timeline/names/cpp_name.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace warpline {
namespace {

constexpr int kDeepestNesting = 64;

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }

bool isTypeModifier(std::string_view word) {
  return word == "unsigned" || word == "signed" || word == "long" || word == "short" || word == "unsigned long";
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::optional<CppName> parseAll() {
    CppName name = parseName(0);
    if (failed_ || !rest_.empty() || name.parts.empty()) return std::nullopt;
    return name;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view takeWord() {
    const std::size_t from = rest_.starts_with('-') ? 1 : 0;
    const auto end = std::find_if_not(rest_.begin() + from, rest_.end(), isWordCharacter);
    const std::string_view word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    return word;
  }

  /// Takes a bracket and all up to its partner.
  std::string_view takeBracketed() {
    int depth = 0;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == '(' || rest_[i] == '[' || rest_[i] == '{') ++depth;
      if (rest_[i] == ')' || rest_[i] == ']' || rest_[i] == '}') --depth;
      if (depth > 0) continue;
      const std::string_view taken = rest_.substr(0, i + 1);
      rest_.remove_prefix(i + 1);
      return taken;
    }
    failed_ = true;
    return {};
  }

  /// `{lambda(int)#3}` or `[lambda(int) (instance 3)]`.
  CppNamePart parseLambda() {
    const std::string_view text = takeBracketed();
    CppNamePart part{"lambda"};
    const std::size_t start = text.find_last_of("# ");
    for (const char c : text.substr(start == std::string_view::npos ? text.size() : start)) {
      if (c >= '0' && c <= '9' && part.lambda < 100'000) part.lambda = part.lambda * 10 + (c - '0');
    }
    part.lambda = std::max(part.lambda, 1);
    return part;
  }

  /// `(int)96`, `(bool)1`, `96u`.
  CppNamePart parseConstant(std::string_view cast) {
    std::string value(takeWord());
    while (value.size() > 1 && (value.back() == 'u' || value.back() == 'l')) value.pop_back();
    if (cast == "(bool)") value = value == "0" ? "false" : "true";
    return {value};
  }

  void parseArguments(CppNamePart& part, int depth) {
    while (!failed_ && !take(">")) {
      CppName argument = parseName(depth + 1);
      if (!argument.parts.empty()) part.arguments.push_back(std::move(argument));
      if (!take(",") && !rest_.starts_with('>')) failed_ = true;
    }
  }

  [[nodiscard]] bool atNumber() const {
    return !rest_.empty() && (rest_[0] == '-' || std::isdigit(static_cast<unsigned char>(rest_[0])) != 0);
  }

  /// Begins the next part of `name`, or a new name: what stood before a space was the return type.
  static void addPart(CppName& name, CppNamePart part, bool continues) {
    if (!continues && name.parts.size() == 1 && isTypeModifier(name.parts[0].identifier)) {
      part.identifier = name.parts[0].identifier + " " + part.identifier;
    }
    if (!continues) name.parts.clear();
    name.parts.push_back(std::move(part));
  }

  void parseParenthesized(CppName& name, int depth) {
    const std::string_view text = takeBracketed();
    if (atNumber()) {
      addPart(name, parseConstant(text), false);
    } else if (name.parts.empty() && text.size() > 2) {  // The address of a function: &(f<int>(int)).
      name = Parser(text.substr(1, text.size() - 2)).parseName(depth + 1);
    }
  }

  CppName parseName(int depth) {
    CppName name;
    failed_ = failed_ || depth > kDeepestNesting;
    bool continues = false;
    while (!failed_ && !rest_.empty() && rest_[0] != ',' && rest_[0] != '>') {
      if (take("(anonymous namespace)::") || take("<unnamed>::")) {
        if (!continues) name.parts.clear();
        continues = true;
      } else if (take("::")) {
        continues = true;
      } else if (take(" ") || take("*") || take("&") || take("!") || take("...")) {
        continue;
      } else if (rest_.starts_with("{lambda") || rest_.starts_with("[lambda")) {
        addPart(name, parseLambda(), std::exchange(continues, false));
      } else if (rest_[0] == '(') {
        parseParenthesized(name, depth);
      } else if (rest_[0] == '[' || rest_[0] == '{') {
        takeBracketed();
      } else if (!name.parts.empty() && take("<")) {
        parseArguments(name.parts.back(), depth);
      } else if (atNumber()) {
        addPart(name, parseConstant({}), false);
      } else if (const std::string_view word = takeWord(); word.empty()) {
        failed_ = true;
      } else if (word != "const" && word != "volatile") {
        addPart(name, {std::string(word)}, std::exchange(continues, false));
      }
    }
    return name;
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace

std::optional<CppName> parseCppName(std::string_view text) { return Parser(text).parseAll(); }

}  // namespace warpline
