#include "platform/kernel_names.hpp"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <vector>

#include "support/escape.hpp"

namespace teamtune {
namespace {

// The mangled name of a class starts with one of these, and so a label such as "f" is not taken for float.
std::string demangled(const std::string& name) {
  const std::size_t start = name.starts_with('*') ? 1 : 0;
  if (name.size() <= start || std::string_view("123456789NZ").find(name[start]) == std::string::npos) return name;
  const boost::core::scoped_demangled_name text(&name[start]);
  return text.get() != nullptr ? text.get() : name;
}

// Leaves out what lies deeper than `kept` in these brackets. With none kept, the brackets go too.
std::string to_depth(std::string_view text, char open, char close, int kept) {
  std::string result;
  int depth = 0;
  for (const char letter : text) {
    const int own = letter == open ? ++depth : (letter == close && depth > 0 ? depth-- : depth);
    const bool is_bracket = letter == open || letter == close;
    if (own <= kept || (is_bracket && kept > 0 && own == kept + 1)) result += letter;
  }
  return result;
}

// Its name alone, from a signature that may have a return type.
std::string function_name(std::string_view signature) {
  std::string name = to_depth(to_depth(to_depth(signature, '<', '>', 0), '(', ')', 0), '{', '}', 0);
  for (const char* noise : {" const", "::operator", "&"}) boost::erase_all(name, noise);
  while (name.ends_with(':') || name.ends_with(' ')) name.pop_back();
  return name.substr(name.rfind(' ') + 1);
}

std::string lambda_name(std::string_view number, std::string_view function) {
  return "lambda " + (number.empty() ? "" : std::string(number) + ' ') + "in " + function_name(function);
}

// In later versions of Kokkos, a reduction's functor comes inside a type that adds its reducer. Several
// results add another in all versions.
std::string without_reducer(const std::string& type) {
  std::string inner = type;
  for (const std::string wrapper : {"CombinedFunctorReducer", "CombinedReductionFunctorWrapper"}) {
    if (inner.starts_with(wrapper + '<') || inner.starts_with("Kokkos::Impl::" + wrapper + '<'))
      inner = template_arguments(inner, wrapper).front();
  }
  return inner;
}

// nvcc wraps a lambda in a type whose tag is <the function's type, the function, the lambda's number>.
std::string wrapped_lambda_name(std::string_view text) {
  std::vector<std::string> parts = template_arguments(text, "_tag");
  if (parts.size() < 3) return std::string(text);
  std::erase_if(parts.back(), [](unsigned char letter) { return std::isdigit(letter) == 0; });
  std::string function = parts[1].erase(0, parts[1].find_first_not_of(" &"));
  if (function.starts_with('(')) function = function.substr(1, function.size() - 2);
  return lambda_name(parts.back(), function);
}

// nvcc's names for them hold a hash of the file's path, which would tie a table to one folder.
std::string without_private_scopes(std::string type) {
  for (const char* noise : {"(anonymous namespace)::", "{anonymous}::", "<unnamed>::"}) boost::erase_all(type, noise);
  const auto is_of_a_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  for (auto start = type.begin(); (start = std::find_if(start, type.end(), is_of_a_name)) != type.end();) {
    const auto end = std::find_if_not(start, type.end(), is_of_a_name);
    const std::string_view name(start, end);
    const bool is_private = (name.starts_with("_GLOBAL__N__") || name.starts_with("_INTERNAL_")) &&
                            std::string_view(end, type.end()).starts_with("::");
    start = is_private ? type.erase(start, end + 2) : end;
  }
  return type;
}

std::string readable_type(const std::string& full_type, bool is_brief) {
  constexpr std::size_t long_name = 60;
  std::string type = without_private_scopes(full_type);
  if (!is_brief) return type;
  if (type.starts_with("__nv_")) return wrapped_lambda_name(type);
  if (const std::size_t number = type.rfind('#'); type.ends_with('}') && type.find("::{lambda") < number)
    return lambda_name(type.substr(number + 1, type.size() - number - 2), type.substr(0, type.find("::{lambda")));
  if (const std::size_t lambda = type.rfind("::<lambda");
      lambda != std::string::npos && (type.ends_with(")>") || type.ends_with(") mutable>")))
    return lambda_name("", type.substr(0, lambda));
  if (type.size() > long_name && type.ends_with('>')) type = to_depth(type, '<', '>', 1);
  if (type.size() > long_name && type.ends_with('>')) type = to_depth(type, '<', '>', 0) + "<>";
  return type;
}

}  // namespace

std::vector<std::string> template_arguments(std::string_view text, const std::string& ending) {
  const std::size_t found = text.find(ending + '<');
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text.substr(found == std::string::npos ? text.size() : found + ending.size() + 1)) {
    depth += (letter == '<' || letter == '(') ? 1 : ((letter == '>' || letter == ')') ? -1 : 0);
    if (depth < 0) break;
    if (letter == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string readable_name(const std::string& kokkos_name, bool is_brief) {
  const std::size_t slash = std::min(kokkos_name.rfind('/'), kokkos_name.size());
  const std::string functor = kokkos_name.substr(0, slash);
  const std::string type = without_reducer(demangled(functor));
  if (type == functor && functor.find('<') == std::string::npos && without_private_scopes(kokkos_name) == kokkos_name)
    return printable(kokkos_name);
  std::string name = readable_type(type, is_brief);
  if (slash < kokkos_name.size()) {
    // A tag is often nested in its functor.
    std::string tag = demangled(kokkos_name.substr(slash + 1));
    if (tag.starts_with(type + "::")) tag.erase(0, type.size() + 2);
    name += '/' + readable_type(tag, is_brief);
  }
  return printable(name);
}

}  // namespace teamtune
