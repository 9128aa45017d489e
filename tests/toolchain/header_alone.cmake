# SOURCE compiles. It includes HEADER and nothing else.
#
# To save parsing, it starts from the first of the headers in PRECOMPILED that HEADER includes anyway. That hides no
# missing include, since HEADER sees the same declarations, and each file that it includes has its own test.

cmake_minimum_required(VERSION 3.25)

# What HEADER includes, directly or not, before any condition or declaration.
set(pending ${INCLUDE_DIR}/${HEADER})
set(reached)
while(pending)
  list(POP_FRONT pending file)
  cmake_path(GET file PARENT_PATH folder)
  file(READ ${file} text)
  string(REGEX MATCH "^(//[^\n]*\n|#(pragma once|include )[^\n]*\n|\n)+" head "${text}")
  string(REGEX MATCHALL "\n#include \"[^\"]+" includes "${head}")
  list(TRANSFORM includes REPLACE ".*\"" "${folder}/")
  foreach(included IN LISTS includes)
    cmake_path(NORMAL_PATH included)
    if(NOT included IN_LIST reached)
      list(APPEND reached ${included})
      list(APPEND pending ${included})
    endif()
  endforeach()
endwhile()

foreach(common IN LISTS PRECOMPILED)
  if(${INCLUDE_DIR}/${common} IN_LIST reached)
    set(start -include ${PRECOMPILED_DIR}/${common})
    break()
  endif()
endforeach()
execute_process(COMMAND ${COMPILE} ${FLAGS} ${start} -fsyntax-only ${SOURCE} COMMAND_ERROR_IS_FATAL ANY)
