# Writes assets.cpp, with the page's style and scripts, and the Vega bundles at the versions in package-lock.json.

set(scripts page/charts.js page/copy.js page/tables.js page/find.js page/navigation.js)
set(inputs package.json package-lock.json page/page.css ${scripts})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
file(READ page/page.css page_style)
set(page_scripts "")
foreach(script IN LISTS scripts)
  file(READ ${script} text)
  string(APPEND page_scripts "<script type=\"module\">${text}</script>\n")
endforeach()
file(READ package-lock.json lock)

# The bundles stay in the build folder, and are fetched again only when the lock changes.
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json lock_digest)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
find_program(TEAMTUNE_NPM npm)
if(TEAMTUNE_EMBED_VEGA AND TEAMTUNE_NPM AND NOT EXISTS ${modules}/.${lock_digest})
  file(COPY package.json package-lock.json DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
  execute_process(
    COMMAND ${TEAMTUNE_NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error --fetch-retries=1
            --fetch-retry-mintimeout=1000
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} TIMEOUT 120 RESULT_VARIABLE failed OUTPUT_QUIET)
  if(NOT failed)
    file(TOUCH ${modules}/.${lock_digest})
  endif()
endif()

set(vega_is_embedded false)
if(TEAMTUNE_EMBED_VEGA AND EXISTS ${modules}/.${lock_digest})
  set(vega_is_embedded true)
elseif(TEAMTUNE_EMBED_VEGA)
  message(WARNING "npm is missing or could not get Vega, so reports will load it from a CDN and need the network.")
endif()

set(vega_elements "")
foreach(package IN ITEMS vega vega-lite vega-embed)
  if(vega_is_embedded)
    file(READ ${modules}/${package}/LICENSE licence)
    file(READ ${modules}/${package}/build/${package}.min.js bundle)
    string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" bundle "${bundle}")
    string(APPEND vega_elements "<script>/* ${package}\n${licence}*/\n${bundle}</script>\n")
  else()
    string(JSON version GET "${lock}" packages node_modules/${package} version)
    string(APPEND vega_elements
           "<script src=\"https://cdn.jsdelivr.net/npm/${package}@${version}/build/${package}.min.js\"></script>\n")
  endif()
endforeach()
configure_file(src/assets.cpp.in assets.cpp @ONLY)
