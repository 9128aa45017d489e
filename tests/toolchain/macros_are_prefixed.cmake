# Reads the headers' text, so that every branch of every #if counts.

file(GLOB_RECURSE headers ${INCLUDE_DIR}/*)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "(^|\n)[ \t]*#[ \t]*(define|undef)[ \t]+[A-Za-z0-9_]+" directives "${text}")
  list(APPEND all_directives ${directives})
  list(FILTER directives EXCLUDE REGEX "[ \t]STREW_")
  if(directives)
    message(SEND_ERROR "${header} has a macro outside STREW_: ${directives}")
  endif()
endforeach()

if(NOT all_directives MATCHES STREW_HOST_DEVICE)
  message(FATAL_ERROR "the search found none of strew's own macros")
endif()
