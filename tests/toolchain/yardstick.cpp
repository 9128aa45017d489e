// Ordinary template code, whose compile time tells how fast the machine is.

#include <regex>

bool matches(const char* text, const char* pattern) { return std::regex_match(text, std::regex(pattern)); }
